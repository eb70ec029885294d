description: Each residual test keeps near its 5% size, and finds the departure that it is for.
data: {generator: linear, n: 100}
params: {case: 0}
sweep:
  - {case: 0}
  - {case: 1, noise.scale: exp(x / 2)}
  - {case: 2, noise.distribution: lognormal}
  - {case: 3, noise.ar1: 0.6}
checks:
  - {name: Breusch–Pagan size, expect: breusch_pagan_p < 0.05, where: {case: 0}, between: [0.03, 0.07]}
  - {name: White size, expect: white_p < 0.05, where: {case: 0}, between: [0.03, 0.07]}
  - {name: Jarque–Bera size, expect: jarque_bera_p < 0.05, where: {case: 0}, between: [0.03, 0.07]}
  - {name: Durbin–Watson at rest, expect: durbin_watson, where: {case: 0}, equals: 2, within: 0.03}
  - {name: Breusch–Pagan power, expect: breusch_pagan_p < 0.05, where: {case: 1}, above: 0.9}
  - {name: White power, expect: white_p < 0.05, where: {case: 1}, above: 0.9}
  - {name: Jarque–Bera power, expect: jarque_bera_p < 0.05, where: {case: 2}, above: 0.9}
  - {name: Durbin–Watson falls, expect: durbin_watson, where: {case: 3}, below: 1}
