"""Print the speed table. Name parts, such as `solver startup`, to run only those."""

import sys
from importlib import import_module

PARTS = (
    "replicate",
    "glm",
    "generator",
    "r",
    "solver",
    "exact",
    "fit",
    "startup",
    "report",
    "growth",
)

if __name__ == "__main__":
    print("| work | target | measured | |\n|---|---|--:|---|")
    for part in sys.argv[1:] or PARTS:
        for row in import_module(f"{part}_speed").rows():
            print(row, flush=True)
