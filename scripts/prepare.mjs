// npm runs this after an install in the checkout, before packing, and twice in an install from git.
import { existsSync, lstatSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { buildIfStale } from "./lib/build.mjs";
import { install } from "./lib/dependencies.mjs";
import { npm, ROOT, runOrExit } from "./lib/programs.mjs";

if (!existsSync(join(ROOT, "node_modules/tsdown"))) install();
await buildIfStale();
if (process.env._PACOTE_NO_PREPARE_) replaceGlobalLink();

/**
 * In `npm install -g git+…`, the nested install that should fetch the build tools inherits `--global`. It links the
 * package's global folder to this clone, which npm then deletes, and exits 0. This puts a real copy in the link's place.
 */
function replaceGlobalLink() {
  const globalRoot = runOrExit(npm("root", "--global"), { stdio: ["ignore", "pipe", 2] }).trim();
  const slot = join(globalRoot, "respool");
  if (!existsSync(slot) || !lstatSync(slot).isSymbolicLink() || realpathSync(slot) !== realpathSync(ROOT)) return;
  unlinkSync(slot);
  runOrExit(npm("install", "--global", "--install-links", "--ignore-scripts", "."));
}
