description: >
  Wishart (1931), with X redrawn:
  E[R²] = 1 − (n − p − 1)/(n − 1) · (1 − ρ²) · ₂F₁(1, 1; (n + 1)/2; ρ²).
data: {generator: linear}
params: {target: 0}
sweep:
  - {n: 20, coef: [1, 1, 1], r2: 0, target: 0.157895}
  - {n: 20, coef: [1, 1, 1], r2: 0.5, target: 0.556907}
  - {n: 100, coef: [1], r2: 0.8, target: 0.798782}
max_replicates: 20000000
checks:
  - {expect: r2, equals: target, within: 0.0005}
