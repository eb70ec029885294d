"""Choose checks by id, for -k and --skip."""

from collections.abc import Sequence
from dataclasses import dataclass

from fitgate_base.errors import InputError


@dataclass(frozen=True)
class Selection:
    keep: Sequence[str] = ()
    """An id must hold one of these, if there are any."""
    skip: Sequence[str] = ()

    @classmethod
    def of(cls, keep: str | Sequence[str], skip: str | Sequence[str]) -> Selection:
        return cls(*([texts] if isinstance(texts, str) else texts for texts in (keep, skip)))

    def __contains__(self, check_id: str) -> bool:
        wanted = not self.keep or any(text in check_id for text in self.keep)
        return wanted and not any(text in check_id for text in self.skip)

    def require_some(self, check_ids: Sequence[str], other_ids: Sequence[str] = ()) -> None:
        """A misspelt -k must not pass for a green run."""
        for text in self.keep:
            if not any(text in check_id for check_id in (*check_ids, *other_ids)):
                raise InputError(f"-k {text!r} matches no check's id; `fitgate list` prints them")
        if not any(check_id in self for check_id in check_ids or other_ids):
            raise InputError("-k and --skip leave no check to run")
