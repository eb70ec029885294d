"""Load the user's code, and run it in a worker process."""
