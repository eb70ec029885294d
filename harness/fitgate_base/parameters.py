"""Read the parameters of a user's function."""

import inspect
from annotationlib import Format
from typing import Any


def signature_of(function: Any) -> inspect.Signature:
    """Annotations stay text, since they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)
