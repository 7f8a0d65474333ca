// node:test starts a process for each file. This ends those of the files that are not wanted.
"use strict";

if (process.env.NODE_TEST_CONTEXT && process.env.GIT_META_NODE !== __dirname) {
  // A program that a test starts is not a file of the suite.
  process.env.GIT_META_NODE = __dirname;
  if (!require("./events.cjs").isWanted(process.argv[1])) process.exit(0);
}
