description: >
  Davidson and MacKinnon (1993), as quoted by Wooldridge: one random walk "explains" another two
  times in three. They print 0.662; a longer simulation gives 0.664.
data:
  generator: columns
  n: 50
  columns:
    x: cumsum(normal(0, 1))
    y: cumsum(normal(0, 1))
model: y ~ x
max_replicates: 20000000
checks:
  - {expect: p.x < 0.05, equals: 0.664, within: 0.005}
