description: Brownlee's stack loss data, with classical and robust errors.
data: {generator: file, path: stackloss.csv}
models:
  classical: stackloss ~ .
  robust: {formula: stackloss ~ ., cov: HC3}
checks:
  - agrees: all
