description: >
  Moulton's factor. In clusters of 10 that share a fifth of the noise's variance, the slope varies
  1 + 9 × 0.2 = 2.8 times as much as σ²/Sxx says. Here σ² is 1 and Sxx is 50.
data:
  generator: columns
  n: 200
  columns:
    cluster: row // 10
    d: cluster < 10
    y: by(cluster, normal(0, sqrt(0.2))) + normal(0, sqrt(0.8))
model: y ~ d
max_replicates: 20000000
checks:
  - {expect: var(coef.d) * 50, equals: 2.8, within: 0.056}
  - {expect: p.d < 0.05, equals: 0.24478, within: 0.005}
