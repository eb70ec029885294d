description: >
  How many rows give 80% power to find a difference of 0.8 SD between two equal groups? About 52.
  The targets are from the noncentral t distribution, on n − 2 degrees of freedom with δ = 0.4 × √n.
data:
  generator: columns
  columns:
    treated: row % 2
    y: 0.8 * treated + normal(0, 1)
model: y ~ treated
sweep:
  n: [12, 20, 32, 52, 80]
show: [p.treated < 0.05]
checks:
  - {expect: p.treated < 0.05, where: {n: 12}, equals: 0.24102, within: 0.015}
  - {expect: p.treated < 0.05, where: {n: 20}, equals: 0.39507, within: 0.015}
  - {expect: p.treated < 0.05, where: {n: 32}, equals: 0.59096, within: 0.015}
  - {expect: p.treated < 0.05, where: {n: 52}, equals: 0.80749, within: 0.015}
  - {expect: p.treated < 0.05, where: {n: 80}, equals: 0.94218, within: 0.015}
