"""Bytes as text, in the encodings that people save files in."""

from pathlib import Path

lazy from charset_normalizer import from_bytes

from fitgate_base.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
        if len(raw) > most_bytes:
            raise InputError(f"a file of this kind may hold at most {most_bytes:,} bytes")
        return as_utf8(raw).decode()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    except InputError as error:
        raise InputError(error.message, path, error.line) from None


def as_utf8(raw: bytes) -> bytes:
    if raw.isascii() and b"\0" not in raw:
        return raw
    # Its own ranking suits prose: in a table of numbers it takes valid UTF-8 for Windows-1252.
    readings = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if text is None:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    data = str(text).encode()
    if (nul := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, nul) + 1
        raise InputError("a NUL byte is not text; save the file as UTF-8", line=line)
    return data
