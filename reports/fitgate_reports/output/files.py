"""Write a file so that a reader sees all of it or none."""

import os
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    # Not tempfile: its files are private, and a CI job's next step may be another user.
    draft = _draft_in(path.parent)
    try:
        with draft.open("xb") as file:
            file.write(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """Raise OSError now if writing would later. Permission bits alone do not tell."""
    draft = _draft_in(folder)
    draft.touch(exist_ok=False)
    draft.unlink()


def _draft_in(folder: Path) -> Path:
    return folder / f".fitgate-{os.urandom(8).hex()}.tmp"
