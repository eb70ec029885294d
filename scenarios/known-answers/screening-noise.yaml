description: >
  Freedman (1983), with his sizes and threshold: keep those of 50 useless predictors that have
  p < 0.25, fit again, and the model looks significant. The first two targets are exact. The others
  are from a separate simulation, with errors of 0.0002, 0.0005 and 0.007.
data:
  generator: linear
  n: 100
  coef: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
         0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
models:
  first: y ~ .
  second: {subject: estimators.py:screen_and_refit, as: estimator, args: {threshold: 0.25}}
checks:
  - {expect: first.r2, equals: 50 / 99, within: 0.01}
  - {expect: second.kept, equals: 12.5, within: 0.5}
  - {expect: second.r2, equals: 0.3108, within: 0.012}
  - {expect: second.f_p < 0.05, equals: 0.9448, within: 0.025}
  - {expect: second.significant, equals: 5.596, within: 0.35}
