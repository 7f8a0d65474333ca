#!/usr/bin/env node
// @ts-check
const { spawn } = require("node:child_process");
const { chmodSync } = require("node:fs");
/** @type {typeof import("./binary.js")} */
const { binary, platform } = require(`${__dirname}/../binary.js`);

// Some package managers drop the permission to run a file.
try {
  chmodSync(binary, 0o755);
} catch {}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) process.on(signal, () => child.kill(signal));

child.on("error", (error) => {
  console.error(`error: cannot start the binary for ${platform}: ${error.message}`);
  console.error("hint: build git-meta-ledger for this system with cargo");
  process.exit(2);
});
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code ?? 2);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
