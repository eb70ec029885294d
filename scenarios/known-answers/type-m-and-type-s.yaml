description: >
  Gelman and Carlin (2014): in a study of low power, a significant estimate exaggerates the effect
  and may have the wrong sign. The figures are exact for this design, by integration over s².
data:
  generator: columns
  n: 40
  columns:
    d: row < 20
    y: 0.25 * d + normal(0, 1)
model: y ~ d
checks:
  - {name: power, expect: p.d < 0.05, equals: 0.120335, within: 0.005}
  - name: exaggeration
    expect: mean(abs(coef.d), given=p.d < 0.05) / 0.25
    equals: 3.06125
    within: 0.03
  - name: wrong sign
    expect: mean(coef.d < 0, given=p.d < 0.05)
    equals: 0.02624
    within: 0.006
