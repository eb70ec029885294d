"""The counts of replicates at which a check may be decided. They are fixed before any is drawn."""

FIRST_LOOK = 200

_FINER_FROM = 6400
"""From here on, drawing costs more than looking, so it pays to look between the doublings too."""


def look_after(count: int) -> int:
    doubling = FIRST_LOOK << (count // FIRST_LOOK).bit_length()
    between = doubling * 3 // 4
    return between if _FINER_FROM <= count < between else doubling


def looks_up_to(most: int) -> tuple[int, ...]:
    looks = [FIRST_LOOK]
    while looks[-1] < most:
        looks.append(look_after(looks[-1]))
    return (*looks[:-1], most)
