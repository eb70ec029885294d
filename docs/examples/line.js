// A straight line in JavaScript: fitgate check "cmd:node docs/examples/line.js" --as line
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function fit(xs, ys) {
  if (xs.every((x) => x === xs[0])) throw new Error("x is constant");
  const [xMean, yMean] = [mean(xs), mean(ys)];
  const slope =
    mean(xs.map((x, i) => (x - xMean) * (ys[i] - yMean))) / mean(xs.map((x) => (x - xMean) ** 2));
  return { slope, intercept: yMean - slope * xMean };
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    try {
      // NaN and the infinities arrive as text, which Number reads.
      console.log(JSON.stringify(fit(request.xs.map(Number), request.ys.map(Number))));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  });
