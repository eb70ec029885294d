"""Every cause and law that the built-in kinds define."""

import sys

from fitgate.kinds.registry import KINDS
from fitgate.oracle.causes import Cause

LAWS = list(dict.fromkeys(law.name for kind in KINDS.values() for law in kind.laws))
CAUSES = sorted(
    {
        value.tag
        for name, module in list(sys.modules.items())
        if name.startswith("fitgate.")
        for value in vars(module).values()
        if isinstance(value, Cause) and value.tag
    }
)
