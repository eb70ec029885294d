description: RMSE starts below σ, because the fit has seen the data, and rises towards it.
data: {generator: linear, noise: {sd: 3}}
sweep:
  n: [5, 15, 500]
checks:
  - {trend: rmse, over: n, is: increasing}
  - {expect: rmse, where: {n: 500}, equals: 3, within: 0.03}
