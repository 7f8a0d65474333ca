// A reporter for node:test.
"use strict";

const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const events = require("./events.cjs");

/** A test or group that has ended. @typedef {{data: any, failed: boolean, children: Ended[]}} Ended */

/** @type {(data: any) => string} */
const pathOf = ({ file = "" }) => (file.startsWith("file:") ? fileURLToPath(file) : file);

/** @type {(data: any) => boolean} */
const isFile = (data) => data.nesting === 0 && resolve(data.name) === pathOf(data);

/** `trouble` is the error of a group's hook. @type {(node: Ended, groups: string[], parent: object | null, excused: boolean, trouble?: string) => void} */
function record({ data, failed, children }, groups, parent, excused, trouble) {
  const { error, type } = data.details ?? {};
  const mark = [data.skip, data.todo, data.expectFailure].find((it) => it !== undefined && it !== false);
  const skipped = excused || mark !== undefined;
  const message = failed ? events.reason(error?.cause ?? error) : typeof mark === "string" ? mark : "";
  const [path, titles] = [pathOf(data), [...groups, data.name]];
  if (isFile(data)) {
    // The file itself: it did not load, or its process failed.
    if (failed) events.add("failed", { path, message: `${output.get(path) ?? ""}${message}` });
  } else if (type === "suite" && !parent) {
    const own = failed && !skipped && error?.failureType !== "subtestsFailed" ? message : "";
    if (own && children.length === 0) events.add("failed", { path, message });
    for (const child of children) record(child, titles, null, skipped, trouble || own);
  } else {
    const test = parent
      ? { ...parent, suffix: `${parent.suffix}::${data.name}` }
      : { path, titles, suffix: "", line: data.line };
    const verdict = skipped ? "skipped" : failed || trouble ? "failed" : "passed";
    events.add(verdict, { ...test, message: trouble || message });
    for (const child of children) record(child, titles, test, skipped);
  }
}

/** The error that each file's process printed last. @type {Map<string, string>} */
const output = new Map();

/** @param {AsyncIterable<{type: string, data: any}>} source */
module.exports = async function* report(source) {
  events.start();
  /** Children end before their parent. @type {Ended[][]} */
  const levels = [];
  for await (const { type, data } of source) {
    if (type === "test:stderr") {
      if (/^\w*(Error|Exception)\b/.test(data.message)) output.set(resolve(pathOf(data)), data.message);
      yield data.message;
    } else if (type === "test:pass" || type === "test:fail") {
      const node = { data, failed: type === "test:fail", children: levels.splice(data.nesting + 1).flat() };
      if (data.details?.type !== "suite" && !isFile(data)) events.tick();
      if (data.nesting === 0) record(node, [], null, false);
      else (levels[data.nesting] ??= []).push(node);
    }
  }
  if (levels.flat().length === 0) events.end();
};
