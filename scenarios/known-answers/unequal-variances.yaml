description: >
  Angrist and Pischke, Mostly Harmless Econometrics, table 8.1.1, panel A. With three treated rows
  that are also the noisy ones, every test rejects a true null too often. The targets are the exact
  rates for that design; the book prints simulated ones.
data:
  generator: columns
  n: 30
  columns:
    d: row < 3
    y: normal(0, 0.5 + 0.5 * d)
models:
  classical: y ~ d
  hc0: {formula: y ~ d, cov: HC0}
  hc1: {formula: y ~ d, cov: HC1}
  hc2: {formula: y ~ d, cov: HC2}
  hc3: {formula: y ~ d, cov: HC3}
max_replicates: 20000000
checks:
  - {expect: classical.p.d < 0.05, equals: 0.25379, within: 0.005}
  - {expect: hc0.p.d < 0.05, equals: 0.21694, within: 0.005}
  - {expect: hc1.p.d < 0.05, equals: 0.20579, within: 0.005}
  - {expect: hc2.p.d < 0.05, equals: 0.16275, within: 0.005}
  - {expect: hc3.p.d < 0.05, equals: 0.11850, within: 0.005}
