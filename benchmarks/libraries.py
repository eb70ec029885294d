"""Print the table of docs/libraries.md: `fitgate check` on well-known libraries."""

import subprocess
from collections import defaultdict
from pathlib import Path

import fitgate

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
PYTHON = EXAMPLES / "libraries.py"
SUBJECTS = {
    "`numpy.linalg.lstsq`": (f"{PYTHON}:lstsq", "ols"),
    "statsmodels `OLS`": (f"{PYTHON}:statsmodels_ols", "ols"),
    "scikit-learn `LinearRegression`": ("sklearn.linear_model:LinearRegression", "ols"),
    "`scipy.stats.linregress`": (f"{PYTHON}:linregress", "line"),
    "`statistics.linear_regression`": (f"{PYTHON}:linear_regression", "line"),
    "R `lm`": (f"{EXAMPLES}/fit.R:fit", "ols"),
    "the formula of means": (f"{PYTHON}:formula_of_means", "line"),
    "scikit-learn `r2_score`": ("sklearn.metrics:r2_score", "r2"),
    "scikit-learn `KNeighborsRegressor`": ("sklearn.neighbors:KNeighborsRegressor", "knn"),
    "`fitgate.ols`": ("fitgate", "ols"),
}
STATISTICS = EXAMPLES / "statistics_in_libraries.py"
SUBJECTS |= {
    "NumPy `mean`": ("numpy:mean", "mean"),
    "NumPy `var`": ("numpy:var", "variance"),
    "NumPy `cov`": (f"{STATISTICS}:cov", "covariance"),
    "NumPy `corrcoef`": (f"{STATISTICS}:corrcoef", "correlation"),
    "SciPy `pearsonr`": (f"{STATISTICS}:pearsonr", "correlation"),
    "R `var`": (f"{EXAMPLES}/statistics.R:variance", "variance"),
    "R `cor`": (f"{EXAMPLES}/statistics.R:correlation", "correlation"),
    **{
        f"scikit-learn `{name}`": (f"sklearn.metrics:{name}", kind)
        for name, kind in (
            ("mean_absolute_percentage_error", "mape"),
            ("mean_squared_log_error", "msle"),
            ("explained_variance_score", "explained_variance"),
            ("max_error", "max_error"),
            ("median_absolute_error", "median_ae"),
        )
    },
}


def findings(report: fitgate.Report) -> str:
    by_cause = defaultdict(list)
    for check in report.checks:
        if check.status == "fail":
            by_cause[check.cause or "no cause named"].append(check.id)
    return "; ".join(f"**{cause}**: {', '.join(ids)}" for cause, ids in by_cause.items())


if __name__ == "__main__":
    print("| subject | basic | real | seconds | what fails at `real` |\n|---|---|---|--:|---|")
    for name, (subject, kind) in SUBJECTS.items():
        basic, real = (fitgate.check(subject, kind, level=level) for level in ("basic", "real"))
        cells = name, basic.verdict, real.verdict, f"{real.seconds:.1f}", findings(real)
        print(f"| {' | '.join(cells)} |", flush=True)
    import sklearn

    r = subprocess.check_output(["Rscript", "-e", "cat(format(getRversion()))"], text=True)
    versions = {**real.environment, "scikit-learn": sklearn.__version__, "R": r}
    shown = ("numpy", "scipy", "statsmodels", "scikit-learn", "python", "R")
    print("\nVersions:", ", ".join(f"{name} {versions[name]}" for name in shown) + ".")
