description: >
  When the smaller group varies more, the pooled t test rejects a true null far too often, and that
  of Welch (1947) does not. The rates are exact, by integration over both sample variances.
data:
  generator: columns
  n: 32
  columns:
    d: row < 8
    y: normal(0, where(d, 3, 1))
models:
  pooled: y ~ d
  welch: {subject: estimators.py:welch, as: estimator, vectorised: true}
checks:
  - {expect: pooled.p.d < 0.05, equals: 0.2136, within: 0.008}
  - {expect: welch.p.d < 0.05, equals: 0.0513, within: 0.004}
