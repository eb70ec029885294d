"""A fit that reads the caller's arrays in place, because a copy would double the memory."""

from typing import Any

from fitgate.core.design import Cov, Design
from fitgate.regression.least_squares import LeastSquares
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError

_READS_ROWS = {"mae", "breusch_pagan_p", "white_p", "jarque_bera_p", "durbin_watson"}
_FINGERPRINT_STRIDE = 509


class BorrowedLeastSquares(LeastSquares):
    """If the caller changes the arrays, quantities that read the rows again raise InputError."""

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self._arrays = [array[0] for array in design.arrays.values()]
        self._fingerprints = [_fingerprint(array) for array in self._arrays]
        self._reads_rows = _READS_ROWS
        if design.cov is not Cov.CLASSICAL and not self.errors:
            self.value("se")
            self._reads_rows = _READS_ROWS | {"f", "f_p"}

    def value(self, name: str) -> Floats:
        if name in self._reads_rows and name not in self._values:
            self._require_unchanged(name)
        return super().value(name)

    @property
    def residuals(self) -> Floats:
        self._require_unchanged("residuals")
        return super().residuals

    @property
    def fitted(self) -> Floats:
        self._require_unchanged("fitted")
        return super().fitted

    def __reduce__(self) -> Any:
        # The unpickled fit has its own copy of the rows, so it needs no fingerprints.
        self._require_unchanged("pickling")
        return LeastSquares, (self._model.design,)

    def _require_unchanged(self, wanted: str) -> None:
        if [_fingerprint(array) for array in self._arrays] != self._fingerprints:
            raise InputError(
                f"{wanted} needs the data, which has changed since the fit. Large arrays are not "
                "copied: read this before changing them, or pass copies to ols"
            )


def _fingerprint(array: Any) -> bytes:
    """Wrapping sums of the bits of every `_FINGERPRINT_STRIDE`-th row, in one pass.

    A change to any one value shows. Each sum has an odd number of terms, so a change of every
    sign does too.
    """
    bits = array.view(f"u{array.itemsize}")
    layers = len(bits) // _FINGERPRINT_STRIDE
    layers -= layers > 0 and layers % 2 == 0
    body, rest = bits[: layers * _FINGERPRINT_STRIDE], bits[layers * _FINGERPRINT_STRIDE :]
    sums = body.reshape(layers, _FINGERPRINT_STRIDE, *bits.shape[1:]).sum(axis=0)
    return bytes(sums.tobytes() + rest.tobytes())
