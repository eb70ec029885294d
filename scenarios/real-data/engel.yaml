description: Three models of food spending, compared on households that they have not seen.
data: {generator: file, path: engel-train.csv, test: engel-test.csv}
models:
  line: foodexp ~ income
  logged: foodexp ~ log(income)
  neighbours: {formula: foodexp ~ income, k: 10}
checks:
  - agrees: all
  - name: the spread grows with income
    expect: line.breusch_pagan_p
    below: 0.001
show: [line.test_rmse, logged.test_rmse, neighbours.test_rmse]
