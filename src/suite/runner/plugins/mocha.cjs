// Listens to Mocha beside the project's own reporter.
"use strict";

const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const events = require("./events.cjs");

const loaded = createRequire(realpathSync(process.argv[1]))("mocha");
const Mocha = loaded.default ?? loaded;
const { loadFilesAsync } = Mocha.prototype;
const { addTest } = Mocha.Suite.prototype;

/** @type {WeakMap<object, number>} */
const lines = new WeakMap();

// Mocha gives up at the first file that does not load.
Mocha.prototype.loadFilesAsync = async function (/** @type {unknown[]} */ ...options) {
  const files = this.files;
  for (const file of files.filter(events.isWanted)) {
    this.files = [file];
    try {
      await loadFilesAsync.apply(this, options);
    } catch (error) {
      events.add("failed", { path: resolve(file), message: events.reason(error) });
    }
  }
  this.files = files;
  this.lazyLoadFiles(true);
};

// It keeps no line for a test.
Mocha.Suite.prototype.addTest = function (/** @type {any} */ test) {
  const stack = String(new Error().stack);
  for (const name of test.file ? [test.file, pathToFileURL(test.file).href] : []) {
    const line = Number.parseInt(stack.split(`${name}:`)[1], 10);
    if (line > 0) lines.set(test, line);
  }
  return addTest.call(this, test);
};

Mocha.Suite.prototype.bail = function (/** @type {unknown[]} */ ...setting) {
  return setting.length > 0 ? this : false;
};

/** Mocha calls this on its runner. @this {any} */
exports.mochaGlobalSetup = function () {
  /** @type {(verdict: "passed" | "failed" | "skipped", test: any, message?: string) => void} */
  const add = (verdict, test, message) => {
    const line = lines.get(test.retriedTest?.() ?? test);
    events.add(verdict, { path: test.file ?? "", titles: test.titlePath(), line, message });
    events.tick();
  };
  events.start();
  this.on("pass", (test) => add("passed", test));
  this.on("pending", (test) => add("skipped", test));
  this.on("fail", (test, error) => {
    const message = events.reason(error);
    if (test.type === "test") return add("failed", test, message);
    // A hook fails for the tests that it serves.
    const served = [];
    test.parent?.eachTest?.((it) => it.isPending() || served.push(it));
    for (const it of served) add("failed", it, `${test.title}: ${message}`);
    if (served.length === 0) events.add("failed", { path: test.file ?? process.cwd(), message });
  });
  this.once("end", events.end);
};
