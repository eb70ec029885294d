"""From a YAML file to validated cells, with the source line of every mistake."""
