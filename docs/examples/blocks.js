// A line fit that answers whole blocks: fitgate check "cmd:node blocks.js" --as line
const fs = require("node:fs");

function fit(xs, ys) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const [mx, my] = [mean(xs), mean(ys)];
  const slope = mean(xs.map((x, i) => (x - mx) * (ys[i] - my))) / mean(xs.map((x) => (x - mx) ** 2));
  return { slope, intercept: my - slope * mx };
}

function answerBlock({ size, input, arrays, output, names }) {
  const numbers = new Float64Array(new Uint8Array(fs.readFileSync(input)).buffer);
  const file = fs.openSync(output, "w");
  for (let replicate = 0; replicate < size; replicate++) {
    const data = {};
    let start = 0;
    for (const { name, shape: [n], count } of arrays) {
      const first = start + (replicate % count) * n;
      data[name] = numbers.subarray(first, first + n);
      start += count * n;
    }
    const result = fit(data.xs, data.ys);
    const values = names.map((name) => (name in result ? [result[name]] : []));
    fs.writeSync(file, Float64Array.from([...values.map((v) => v.length), ...values.flat()]));
  }
  fs.closeSync(file);
  return {};
}

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  const reply = request.block ? answerBlock(request.block) : fit(request.xs.map(Number), request.ys.map(Number));
  console.log(JSON.stringify(request.hello ? { abilities: ["blocks"] } : reply));
});
