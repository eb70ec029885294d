"""How much the referee takes on."""

from collections.abc import Iterable

from fitgate.design import Design
from fitgate.exact.system import System


def beyond_limit(design: Design, name: str = "coef") -> str | None:
    """Why `name` would cost too much on this design, or None if it can be had."""
    return refusal((System(design.replicate(index)) for index in range(design.size)), name)


def refusal(systems: Iterable[System], name: str, new_rows: int | None = None) -> str | None:
    most = 20 if name == "white_p" else 200
    if any(system.k > most for system in systems):
        return f"exact {name} is limited to {most} terms"
    return None
