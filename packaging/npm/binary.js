// @ts-check
const { join } = require("node:path");

const platform = `${process.platform}-${process.arch}`;
const name = process.platform === "win32" ? "git-meta.exe" : "git-meta";

module.exports = { platform, binary: join(__dirname, "binaries", platform, name) };
