"""Where a failure's data is saved, and the command that runs it again."""

import hashlib
import re
import shlex
import sys
from pathlib import Path

FOLDER = "counterexamples"

# Such an id can be read back from its file name, so no two of them share one.
_PLAIN_ID = re.compile(r"[a-z0-9_]+/[a-z0-9_]+(-[a-z0-9_]+)*")
_LONGEST_STEM = 60


def relative_path(check_id: str) -> str:
    """A path that depends on the id alone, and is valid and distinct on any file system."""
    stem = "-".join(re.findall(r"[a-z0-9_]+", check_id.lower()))
    if not _PLAIN_ID.fullmatch(check_id) or len(stem) > _LONGEST_STEM:
        digest = hashlib.sha256(check_id.encode(errors="surrogatepass")).hexdigest()
        stem = f"{stem[:_LONGEST_STEM].rstrip('-') or 'check'}--{digest[:10]}"
    return f"{FOLDER}/{stem}.json"


def replay_command(check_id: str, folder: Path) -> str:
    path = (folder / relative_path(check_id)).as_posix()
    if path.startswith("-"):
        path = f"./{path}"
    return f"fitgate replay {_quoted(path)}"


def _quoted(path: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(path)
    # Only double quotes suit both cmd.exe and PowerShell, and no Windows path can hold one.
    # cmd.exe expands %NAME% even inside them, so a percent sign goes outside, escaped.
    return path if re.fullmatch(r"[\w./:-]+", path) else '"' + path.replace("%", '"^%"') + '"'
