description: A fit small enough to work by hand.
data:
  generator: columns
  columns:
    x: [1, 2, 3, 4, 5]
    y: [5, 4, 6, 5, 6]
model: y ~ x
checks:
  - {expect: coef.x, equals: 0.3, within: 1e-10}
  - {expect: coef.Intercept, equals: 4.3, within: 1e-10}
  - {expect: r2, equals: 0.321428571429, within: 1e-10}
  - agrees: all
