import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

const CACHE = process.env.RESPOOL_TEST_AGENTS || join(tmpdir(), `respool-agents-${userInfo().uid}`);

/**
 * Installs a package from npm in a scratch folder of its own, unless an earlier run has, and gives its `node_modules`.
 * Delete the folder to get newer versions.
 */
export function installed(name: string, version = "latest"): string {
  const dir = join(CACHE, `${name.replace(/\W+/g, "-")}-${version}`);
  if (!existsSync(join(dir, "node_modules/.package-lock.json"))) {
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, "package.json"), "{}");
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", dir];
    execFileSync("npm", ["install", ...flags, `${name}@${version}`], { cwd: dir, stdio: "inherit" });
  }
  return join(dir, "node_modules");
}
