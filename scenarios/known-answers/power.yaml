description: From the noncentral t distribution, on 18 degrees of freedom with δ = 0.1 × √665.
data:
  generator: columns
  n: 20
  columns:
    x: row + 1
    y: 1 + 0.1 * x + normal(0, 1)
model: y ~ x
max_replicates: 20000000
checks:
  - {expect: p.x < 0.05, equals: 0.684207, within: 0.005}
