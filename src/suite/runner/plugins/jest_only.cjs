// Keeps the wanted files of those that Jest has found.
"use strict";

const { isWanted } = require("./events.cjs");

/** Jest 30 reads paths, and earlier releases objects. @type {(paths: string[]) => object} */
module.exports = (paths) => ({
  filtered: paths.filter(isWanted).flatMap((test) => [test, { test }]),
});
