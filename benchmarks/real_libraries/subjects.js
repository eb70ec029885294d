// JavaScript packages as subjects, each called as its own manual calls it: node subjects.js NAME
const pairs = (xs, ys) => xs.map((x, i) => [x, ys[i]]);

const subjects = {
  "simple-statistics": (library, { xs, ys }) => {
    const { m, b } = library.linearRegression(pairs(xs, ys));
    return { slope: m, intercept: b };
  },
  regression: (library, { xs, ys }) => {
    // Its manual says that results are rounded, by default to two decimals.
    const [slope, intercept] = library.linear(pairs(xs, ys), { precision: 30 }).equation;
    return { slope, intercept };
  },
  "d3-regression": (library, { xs, ys }) => {
    const { a, b, rSquared } = library.regressionLinear()(pairs(xs, ys));
    return { slope: a, intercept: b, r2: rSquared };
  },
  "ml-regression-multivariate-linear": (Regression, { X, y }) => {
    const weights = new Regression(X, y.map((value) => [value])).weights.flat();
    return { coef: [weights.at(-1), ...weights.slice(0, -1)] };
  },
  jstat: (library, { x, y }) => ({ value: library.covariance(x, y) }),
  mathjs: (library, { x, y }) => {
    // The root of a sum of squares that has come out negative is a complex number.
    const value = library.corr(x, y);
    return { value: typeof value === "number" ? value : NaN };
  },
};

const name = process.argv[2];
const library = require(name);
// NaN and the infinities travel as text.
const read = (key, value) => (["NaN", "Infinity", "-Infinity"].includes(value) ? +value : value);
const write = (key, value) => (typeof value === "number" && !isFinite(value) ? `${value}` : value);

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    try {
      console.log(JSON.stringify(subjects[name](library, JSON.parse(line, read)), write));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  });
