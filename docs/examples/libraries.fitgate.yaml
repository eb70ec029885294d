models:
  lstsq: {subject: libraries.py:lstsq}
  statsmodels: {subject: libraries.py:statsmodels_ols}
  scipy: {subject: libraries.py:linregress, as: line}
  statistics: {subject: libraries.py:linear_regression, as: line}
  textbook: {subject: libraries.py:formula_of_means, as: line}
checks:
  - conforms: real
accept:
  - {check: lstsq/offset/, cause: rank-cutoff, right_up_to: 1e6, because: We centre x first.}
  - {check: statsmodels/offset/, cause: rank-cutoff, right_up_to: 1e6, because: We centre x first.}
  - {check: scale/mixed-units, cause: conditioning, right_up_to: 1e6, because: We scale x first.}
  - {check: collinear/powers, digits: 5, because: Five digits are enough here.}
  - {check: statsmodels/degenerate/constant-outcome, because: We never fit a constant.}
  - {check: scipy/containers/column-vector, cause: broadcasting, because: We pass flat arrays.}
  - {check: textbook/offset/, cause: cancellation, because: It is only for teaching.}
  - {check: textbook/integers/, cause: integer-arithmetic, because: It is only given floats.}
  - {check: textbook/containers/, because: It is only given flat arrays.}
