description: The slope and the residual variance are unbiased, whatever the shape of the noise.
data: {generator: linear, n: 25, coef: [2], noise: {variance: 4}}
sweep:
  noise.distribution: [normal, uniform, laplace]
checks:
  - {expect: coef.x - true_coef.x, equals: 0, within: 0.02}
  - {expect: sigma^2 / true_variance, equals: 1, within: 0.02}
