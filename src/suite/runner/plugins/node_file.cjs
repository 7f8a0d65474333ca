// node:test starts a process for each file, and takes its exit code of 0 for a pass.
"use strict";

if (process.env.NODE_TEST_CONTEXT && process.env.GIT_META_NODE !== __dirname) {
  // A program that a test starts is not a file of the suite.
  process.env.GIT_META_NODE = __dirname;
  const events = require("./events.cjs");
  if (!events.isWanted(process.argv[1])) process.exit(0);

  let isDone = process.execArgv.some((it) => /^--test-force-exit(=true)?$/.test(it));
  process.on("beforeExit", () => (isDone = true));
  process.on("exit", (code) => {
    const hasTests = process.moduleLoadList.includes("NativeModule test");
    // A start with no end: results were lost.
    if (code === 0 && hasTests && !isDone) events.start();
  });
}
