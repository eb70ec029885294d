"""One module or subpackage for each kind of function. No code elsewhere asks which it has."""
