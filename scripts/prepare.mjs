// npm runs this after an install in the checkout, before packing, and twice in an install from git.
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildIfStale } from "./lib/build.mjs";
import { install } from "./lib/dependencies.mjs";
import { npm, ROOT, runOrExit } from "./lib/programs.mjs";

// In `npm install -g git+…`, the nested install that should fetch the build tools inherits `--global`. It swaps the
// package's global folder, with the dependencies in it, for a link to this clone, which npm then deletes.
const link = process.env._PACOTE_NO_PREPARE_ ? globalLinkToHere() : undefined;
if (link) restoreFolder(link);
if (!existsSync(join(ROOT, "node_modules/tsdown"))) install();
await buildIfStale();
if (link) runOrExit(npm("install", "--global", "--install-links", "--ignore-scripts", "."));

/** @returns {string | undefined} The package's global folder, if it is a link to this checkout. */
function globalLinkToHere() {
  const globalRoot = runOrExit(npm("root", "--global"), { stdio: ["ignore", "pipe", 2] }).trim();
  const slot = join(globalRoot, "respool");
  const isLink = existsSync(slot) && lstatSync(slot).isSymbolicLink();
  return isLink && realpathSync(slot) === realpathSync(ROOT) ? slot : undefined;
}

/**
 * Puts back the folder that npm set aside for the link. The outer npm may still be unpacking there: through the link it
 * would write into this clone's install, and break it. What it lost meanwhile is installed again after the build.
 * @param {string} slot
 */
function restoreFolder(slot) {
  const setAside = readdirSync(dirname(slot)).find((name) => name.startsWith(".respool-"));
  unlinkSync(slot);
  if (setAside) renameSync(join(dirname(slot), setAside), slot);
  else mkdirSync(slot, { recursive: true });
}
