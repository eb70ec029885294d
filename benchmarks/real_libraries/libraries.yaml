# Real libraries, each called in its usual way. install.sh installs them, and ../libraries.py
# runs this.
models:
  # JavaScript
  simple_statistics: {subject: "cmd:node subjects.js simple-statistics", as: line}
  regression: {subject: "cmd:node subjects.js regression", as: line}
  d3_regression: {subject: "cmd:node subjects.js d3-regression", as: line}
  ml_regression: {subject: "cmd:node subjects.js ml-regression-multivariate-linear"}
  jstat: {subject: "cmd:node subjects.js jstat", as: covariance}
  mathjs: {subject: "cmd:node subjects.js mathjs", as: correlation}
  # Python
  numpy: {subject: ../../docs/examples/libraries.py:lstsq}
  scipy: {subject: ../../docs/examples/libraries.py:linregress, as: line}
  statsmodels_ols: {subject: ../../docs/examples/libraries.py:statsmodels_ols}
  sklearn_ols: {subject: sklearn.linear_model:LinearRegression}
  sklearn_r2: {subject: sklearn.metrics:r2_score, as: r2}
  sklearn_knn: {subject: sklearn.neighbors:KNeighborsRegressor, as: knn}
  sklearn_ridge: {subject: sklearn.linear_model:Ridge, as: ridge}
  pandas: {subject: ../../docs/examples/rolling.py:pandas_variance, as: variance}
  polars: {subject: subjects.py:polars_correlation, as: correlation}
  bottleneck: {subject: ../../docs/examples/rolling.py:bottleneck_variance, as: variance}
  duckdb: {subject: subjects.py:duckdb_line, as: line}
  river: {subject: subjects.py:river_r2, as: r2}
  mlxtend: {subject: subjects.py:mlxtend_ols}
  hydroerr: {subject: subjects.py:hydroerr_rmse, as: rmse}
  hydroeval: {subject: subjects.py:hydroeval_nse, as: r2}
  # R
  r_lm: {subject: ../../docs/examples/fit.R:fit}
  sandwich: {subject: subjects.R:sandwich_ols}
  rcppeigen: {subject: subjects.R:eigen_ols}
  fnn: {subject: subjects.R:fnn_knn, as: knn}
  caret: {subject: subjects.R:caret_knn, as: knn}
  metrics: {subject: subjects.R:metrics_mape, as: mape}
  modelmetrics: {subject: subjects.R:modelmetrics_msle, as: msle}
  matrixstats: {subject: subjects.R:matrixstats_sd, as: sd}
  zoo: {subject: subjects.R:zoo_rolling_mean, as: mean}
checks:
  - conforms: real
accept:
  - check: /regression/offset/
    cause: cancellation
    because: It works out n·Σx² − (Σx)².
  - check: /d3_regression/offset/
    cause: cancellation
    because: It works out mean(x²) − mean(x)².
  - check: /ml_regression/
    cause: rank-cutoff
    because: It inverts XᵀX by SVD, which cuts off small singular values.
  - check: /ml_regression/collinear/
    cause: cancellation
    because: It forms XᵀX.
  - check: /ml_regression/
    cause: conditioning
    because: It forms XᵀX from columns that it has not scaled.
  - check: /mathjs/
    cause: cancellation
    because: It works out n·Σx² − (Σx)².
  - check: /numpy/offset/
    cause: rank-cutoff
    because: "`lstsq` cuts off singular values below eps·n of the largest."
  - check: /numpy/collinear/powers
    cause: cancellation
    digits: 5
    because: It does not centre the columns. The error is slight.
  - check: /scipy/containers/column-vector
    cause: broadcasting
    because: It broadcasts a column of y against a flat x, and returns several fits.
  - check: /statsmodels_ols/offset/
    cause: rank-cutoff
    because: Its `pinv` cuts off singular values below 1e-15 of the largest. It warns.
  - check: scale/mixed-units
    cause: conditioning
    because: An SVD of columns that are not scaled errs relative to the largest of them.
  - check: /statsmodels_ols/collinear/powers
    cause: cancellation
    digits: 5
    because: It does not centre the columns. The error is slight.
  - check: degenerate/constant-outcome
    cause: cancellation
    because: It divides by the squares about a rounded mean, which are not quite zero.
  - check: /sklearn_ols/
    cause: rank-cutoff
    because: It cuts off singular values below `tol`, 1e-6 of the largest.
  - check: /sklearn_knn/offset/timestamps
    cause: cancellation
    because: On few rows it searches by brute force, with distances from dot products.
  - check: /windows/
    cause: stale-window
    because: It updates running sums, in which a large value leaves its rounding error.
  - check: /mlxtend/integers/
    cause: crash
    because: It raises `AttributeError` unless y is a float array.
  - check: /mlxtend/degenerate/
    because: It inverts the R of a QR factorisation with no test of rank.
  - check: /hydroerr/integers/
    cause: integer-arithmetic
    because: It subtracts and squares in the type of its input.
  - check: /hydroeval/integers/
    cause: integer-arithmetic
    because: It subtracts and squares in the type of its input.
  - check: /r_lm/offset/
    cause: rank-cutoff
    because: Its QR has a tolerance of 1e-7, and drops x. The slope is `NA`.
  - check: /sandwich/offset/
    cause: refusal
    because: "`lm` drops x, and `coeftest` then leaves out its row, so the adapter stops."
  - check: /sandwich/offset/robust
    cause: cancellation
    because: It multiplies matrices of uncentred sums. With x centred it is right.
  - check: /rcppeigen/offset/
    cause: rank-cutoff
    because: Its pivoted QR drops the intercept, which is then `NA`.
  - check: /caret/neighbours/large-k
    cause: crash
    because: It dies for a k of 1,031, and is right for 263.
  - check: /caret/
    cause: wrong-neighbours
    because: It also averages rows that nearly tie, here to within 2e-5 of the squared distance.
  - check: /metrics/containers/unequal-lengths
    because: R recycles the shorter vector. It warns.
  - check: /modelmetrics/containers/unequal-lengths
    because: It reads only as many predictions as there are true values.
  - check: /modelmetrics/scale/small-y
    cause: cancellation
    because: It works out log(1 + y), not log1p(y).
