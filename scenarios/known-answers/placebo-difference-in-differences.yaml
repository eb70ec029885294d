description: >
  After Bertrand, Duflo and Mullainathan (2004): when each state's outcome is serially correlated,
  classical errors find an effect of a law that has none. The rates are exact for this design. The
  classical one is from Imhof's integral. The clustered one is the chance that |t(18)| exceeds the
  critical value of t(19) times √(18/19 × 199/170).
data:
  generator: columns
  n: 200
  columns:
    state: row // 10
    year: row % 10
    d: state < 10 and year >= 5
    y: ar(normal(0, 1), 0.8, by=state)
models:
  classical: y ~ d + C(state) + C(year)
  clustered: {formula: y ~ d + C(state) + C(year), groups: state}
checks:
  - {expect: classical.p.d < 0.05, equals: 0.30336, within: 0.015}
  - {expect: clustered.p.d < 0.05, equals: 0.04077, within: 0.007}
