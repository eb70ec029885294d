"""Print to a console whose encoding, such as cp437, lacks some of our symbols."""

import codecs
from io import TextIOWrapper

_HANDLER = "fitgate-spellings"
_SPELLINGS = {
    "…": "...",
    "−": "-",
    "–": "-",
    "—": "-",
    "×": "x",
    "·": "*",
    "÷": "/",
    "²": "^2",
    "³": "^3",
    "½": "1/2",
    "√": "sqrt ",
    "±": "+/-",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "≈": "~",
    "→": "->",
}


def spell_missing_symbols(stream: TextIOWrapper) -> None:
    """From now on, what the stream cannot encode is spelled in ASCII or else escaped."""
    codecs.register_error(_HANDLER, _spell)
    stream.reconfigure(errors=_HANDLER)


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(_SPELLINGS.get(char, ascii(char)[1:-1]) for char in missing), error.end
