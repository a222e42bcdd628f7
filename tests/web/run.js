// Usage: node run.js BINDINGS
const assert = require("node:assert");
const game = require(process.argv[2]);

const start = Date.now();
const save = game.first_sitting();
setTimeout(() => {
  const [strength, ...left] = game.second_sitting(save);
  const longest = (Date.now() - start) / 1000 + 0.002;
  assert.equal(strength, 30);
  assert.equal(left.length, 1);
  assert(left[0] <= 599.01 && left[0] >= 600 - longest, `${left[0]} s left after ${longest} s`);
  console.log(`on the web, the ten-minute potion has ${left[0]} s left after a second away`);
}, 1000);
