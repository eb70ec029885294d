description: >
  Nickell (1981): with unit effects and five periods, a true autocorrelation of 0.5 is estimated as
  about 0.17, however many units there are. His limit for many units is 0.168919. The target is the
  exact mean for these 50.
data:
  generator: columns
  n: 6 * units
  columns:
    unit: row // 6
    y: by(unit, normal(0, 1)) + ar(normal(0, 1), 0.5, by=unit)
    previous: lag(y, 1, by=unit)
params: {units: 50}
model: y ~ previous + C(unit)
checks:
  - {expect: coef.previous, equals: 0.166387, within: 0.007}
