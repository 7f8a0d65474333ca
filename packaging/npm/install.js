// @ts-check
// Puts the binary in place of its launcher, which saves Node's start on each call.
// Where this does not run or fails, the launcher still works.
const { chmodSync, linkSync, renameSync } = require("node:fs");
const { join } = require("node:path");
const { binary } = require("./binary.js");

// The commands that Windows, pnpm and Yarn write would give the binary to Node.
if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
  const launcher = join(__dirname, "bin", "git-meta");
  try {
    chmodSync(binary, 0o755);
    linkSync(binary, `${launcher}.new`);
    renameSync(`${launcher}.new`, launcher);
  } catch {}
}
