"""What to tell the author of a formula that cannot run on balls."""

import linecache
import re

from fitgate.exact.balls.run import Place

_NORMAL_EQUATIONS = "np.linalg.solve(X.T @ X, X.T @ y)"
_RANKS = (
    "(np.searchsorted(s, x, 'left') + np.searchsorted(s, x, 'right') + 1) / 2 with s = np.sort(x)"
)
_SPELLINGS = {
    "lstsq": _NORMAL_EQUATIONS,
    "polyfit": f"{_NORMAL_EQUATIONS} with X = np.vander(x, degree + 1)",
    "pinv": "np.linalg.solve(X.T @ X, X.T)",
    "qr": _NORMAL_EQUATIONS,
    "cholesky": "np.linalg.solve(A, b)",
    "rankdata": _RANKS,
    "spearmanr": f"np.corrcoef of the ranks, which are {_RANKS}",
    "pearsonr": "np.corrcoef(x, y)[0, 1]",
    "histogram": "np.bincount(np.searchsorted(edges, x, 'right'))",
    "gradient": "np.diff(x)",
    "expit": "1 / (1 + np.exp(-x))",
    "logit": "np.log(p / (1 - p))",
    "logsumexp": "np.log(np.sum(np.exp(x)))",
    "softmax": "np.exp(x) / np.sum(np.exp(x))",
    "xlogy": "np.where(x == 0, 0, x * np.log(y))",
    "entr": "np.where(x == 0, 0, -x * np.log(x))",
    "rel_entr": "np.where(x == 0, 0, x * np.log(x / y))",
    "gammaln": "np.sum(np.log(np.arange(1, k))) for a whole number k",
    "lgamma": "np.sum(np.log(np.arange(1, k))) for a whole number k",
    "fsum": "np.sum",
    "fmean": "np.mean",
    "pow": "np.power",
    "fabs": "np.abs",
    "dist": "np.linalg.norm(p - q)",
    **{
        f"a{name}": f"np.arc{name}"
        for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
    },
}
_SAME_IN_NUMPY = """sqrt cbrt exp expm1 log log1p log2 log10 hypot sin cos tan sinh cosh tanh
    isnan isinf isfinite isclose copysign"""
_SPELLINGS |= {name: f"np.{name}" for name in _SAME_IN_NUMPY.split()}

GENERAL = (
    "write it with arithmetic, comparisons, indexing, @, NumPy's elementwise functions and "
    "reductions, np.sort or np.linalg.solve"
)
DROPS = "would round the definition's high-precision numbers to floats"


def unsupported(name: str) -> str:
    spelling = _SPELLINGS.get(name.rpartition(".")[2])
    advice = f"write {spelling}" if spelling else GENERAL
    return f"{name} cannot run on the definition's high-precision numbers; {advice}"


def drops_to_float(place: Place | None) -> str:
    """Python does not say who asked for a float, so this reads the line."""
    source = source_of(place)
    if spelled := _known_call(source):
        return f"{spelled[0]} {DROPS}; write {spelled[1]}"
    if re.search(r"\bfloat(32|64)?\s*\(", source):
        return f"float() {DROPS}; leave it out"
    if re.search(r"\bfloat(32|64)?\b", source):
        return f"a float dtype {DROPS}; leave it out, as in np.asarray(x)"
    if re.search(r"\]\s*[-+*/]?=[^=]", source):
        return f"storing in an array of floats {DROPS}; make the array with np.zeros(shape)"
    return f"this line {DROPS}; use np.sqrt for math.sqrt and the like, and leave out float()"


def failed(error: BaseException, place: Place | None) -> str:
    spelled = _known_call(source_of(place))
    advice = f"for {spelled[0]}, write {spelled[1]}" if spelled else GENERAL
    reason = f"{type(error).__name__}: {error}"
    return f"this cannot run on the definition's high-precision numbers ({reason}); {advice}"


def source_of(place: Place | None) -> str:
    return linecache.getline(*place).strip() if place else ""


def _known_call(source: str) -> tuple[str, str] | None:
    """The first call on the line that has another spelling in NumPy, and that spelling."""
    for call in re.findall(r"([\w.]+)\s*\(", source):
        spelling = _SPELLINGS.get(call.rpartition(".")[2])
        if spelling and call.replace("numpy.", "np.") != spelling:
            return call, spelling
    return None
