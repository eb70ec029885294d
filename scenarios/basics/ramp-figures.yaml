description: The mean R² of the ramp generator at its usual settings.
data: {generator: ramp, n: 40, step: 2}
params: {target: 0}
sweep:
  - {variance: 40, correlation: pos, target: 0.509}
  - {variance: 10, correlation: pos, target: 0.944}
  - {variance: 10, correlation: neg, target: 0.944}
  - {variance: 10, correlation: none, target: 0.026}
checks:
  - {expect: r2, equals: target, within: 0.02 * target}
max_replicates: 20000000
