models:
  lstsq: {subject: libraries.py:lstsq}
  statsmodels: {subject: libraries.py:statsmodels_ols}
  scipy: {subject: libraries.py:linregress, as: line}
  statistics: {subject: libraries.py:linear_regression, as: line}
  textbook: {subject: libraries.py:formula_of_means, as: line}
checks:
  - conforms: real
