// Preloaded into the daemon. Inside checkouts, its calls ignore the case of names and keep their spelling, as macOS does.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename, dirname, join } from "node:path";

const { readdirSync } = fs;

function namesIn(dir) {
  try {
    return readdirSync(dir);
  } catch {
    return [];
  }
}

/** The path as the disk already spells it. */
function spelt(path) {
  const [, checkout, rest] = (typeof path === "string" && /^(.*?\/work\d+)\/(.+)$/s.exec(path)) || [];
  if (!checkout) return path;
  const step = (dir, name) => `${dir}/${namesIn(dir).find((n) => n.toLowerCase() === name.toLowerCase()) ?? name}`;
  return rest.split("/").reduce(step, checkout);
}

const calls = "access exists lstat mkdir open readdir readFile readlink rm rmdir stat statfs unlink writeFile";
for (const name of [...calls.split(" ").map((call) => `${call}Sync`), "watch"]) {
  const real = fs[name];
  fs[name] = (path, ...rest) => real(spelt(path), ...rest);
}
const { renameSync, symlinkSync } = fs;
fs.renameSync = (from, to) =>
  renameSync(spelt(from), spelt(to) === spelt(from) ? join(spelt(dirname(to)), basename(to)) : spelt(to));
fs.symlinkSync = (target, path) => symlinkSync(target, spelt(path));
syncBuiltinESMExports();
