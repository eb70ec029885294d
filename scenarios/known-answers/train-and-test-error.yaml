description: >
  Training error flatters. With normal X redrawn, the mean squared error is σ²(n − p − 1)/n on the
  training rows and σ²(1 + 1/n)(n − 2)/(n − p − 2) on new ones.
data: {generator: linear, n: 30, coef: [1, 1, 1, 1, 1], test_n: 30}
checks:
  - {expect: rmse^2, equals: 0.8, within: 0.016}
  - {expect: test_rmse^2, equals: 1.257971, within: 0.025}
