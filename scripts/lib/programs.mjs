import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/**
 * The command line that runs npm. Node cannot start `npm.cmd` on Windows, so npm's own script is used where it is known.
 * @param {...string} args
 * @returns {string[]}
 */
export function npm(...args) {
  const script = process.env.npm_execpath;
  return script && basename(script) === "npm-cli.js" ? [process.execPath, script, ...args] : ["npm", ...args];
}

/**
 * Runs a program, by default in the checkout, and ends this process too if it fails.
 * Its output goes to stderr by default, which leaves stdout to the command that the user asked for.
 * @param {string[]} command
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {string} What it printed, if `options` piped that.
 */
export function runOrExit([program = "", ...args], options) {
  const { status, error, stdout } = spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2], ...options });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
  return stdout?.toString() ?? "";
}
