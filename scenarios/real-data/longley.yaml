description: Longley's strongly collinear economic series.
data: {generator: file, path: longley.csv}
model: totemp ~ .
checks:
  - agrees: [coef, se, r2, vif]
  - {expect: vif.gnp, above: 1000}
