"""`python -m fitgate`, which is also the way to run it under `python -m pdb`."""

from fitgate.cli import main

if __name__ == "__main__":
    main()
