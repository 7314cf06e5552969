import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { npm, ROOT, runOrExit } from "./programs.mjs";

/** @typedef {{ version?: string, integrity?: string, optional?: boolean }} LockedPackage */

/** npm's own record of what it installed. It is written last, so an interrupted install has none. */
const INSTALLED = "node_modules/.package-lock.json";

/** @returns {boolean} Whether `node_modules` holds what the lockfile names. */
export function isInstalled() {
  if (!existsSync(join(ROOT, INSTALLED))) return false;
  const installed = packagesIn(INSTALLED);
  return Object.entries(packagesIn("package-lock.json")).every(([path, wanted]) => {
    const found = installed[path];
    // Optional packages are mostly binaries for other platforms.
    if (!found) return path === "" || wanted.optional;
    return found.version === wanted.version && found.integrity === wanted.integrity && existsSync(join(ROOT, path));
  });
}

/** Installs what the lockfile names, whatever `--global` or `--dry-run` an outer npm passed down. */
export function install() {
  console.error("Installing dependencies…");
  const here = ["--global=false", "--prefix", ROOT, "--dry-run=false"];
  // No dependency needs its install script, and our own would call this again.
  runOrExit(npm("ci", ...here, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"));
}

/**
 * @param {string} lockfile
 * @returns {Record<string, LockedPackage>}
 */
function packagesIn(lockfile) {
  return JSON.parse(readFileSync(join(ROOT, lockfile), "utf8")).packages;
}
