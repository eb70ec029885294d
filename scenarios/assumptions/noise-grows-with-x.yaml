description: When the noise grows with |x|, classical intervals miss too often and HC3's hold.
data:
  generator: linear
  n: 100
  noise: {scale: abs(x)}
models:
  classical: y ~ x
  robust: {formula: y ~ x, cov: HC3}
checks:
  - {expect: classical.covers.x, below: 0.8}
  - {expect: robust.covers.x, between: [0.93, 0.96]}
