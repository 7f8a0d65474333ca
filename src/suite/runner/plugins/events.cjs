// Writes the report that `git meta test` reads, beside this file.
"use strict";

// Tests may replace any of these while they run.
const { openSync, readFileSync, realpathSync, writeSync } = require("node:fs");
const { join } = require("node:path");
const { stringify } = JSON;

/** @typedef {{path: string, titles?: string[], suffix?: string, line?: number, message?: string}} Case */

/** @type {(path: string) => string} */
function real(path) {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** @type {string[] | null} */
const listed = JSON.parse(readFileSync(join(__dirname, "only.json"), "utf8"));
const only = listed && new Set(listed.map(real));
const events = openSync(join(__dirname, "events.jsonl"), "a");
const ticks = openSync(join(__dirname, "ticks"), "a");

/** Half a surrogate pair is not text. @type {(key: string, value: unknown) => unknown} */
const text = (key, value) =>
  typeof value === "string" ? value.slice(0, 4000).replace(/\p{Surrogate}/gu, "\ufffd") : value;

/** @type {(event: unknown) => void} */
const emit = (event) => void writeSync(events, `${stringify(event, text)}\n`);

exports.isNarrowed = only !== null;
exports.start = () => emit("start");
exports.end = () => emit("end");
exports.tick = () => void writeSync(ticks, ".");

/** @type {(verdict: "passed" | "failed" | "skipped", test: Case) => void} */
exports.add = (verdict, test) => emit({ [verdict]: test });

/** @type {(path: string) => boolean} */
exports.isWanted = (path) => only === null || only.has(real(path));

/** @type {(error: any) => string} */
exports.reason = (error) => String(error?.message || error);
