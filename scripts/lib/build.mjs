import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./programs.mjs";

const SETTINGS = ["package.json", "package-lock.json", "tsconfig.json", "tsdown.config.ts"];
const STAMP = join(ROOT, "dist/.built-from");

/**
 * Builds `dist/`, unless it was built from the sources as they are now.
 * @returns {Promise<void>}
 */
export async function buildIfStale() {
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === stampFor(hashSources())) return;
  console.error("Building…");
  // Imported late, as it may only just have been installed.
  const { build } = await import("tsdown");
  await build({ cwd: ROOT, logLevel: "error" });
}

/** @returns {string} A hash of everything that the build reads. */
export function hashSources() {
  const hash = createHash("sha256");
  for (const path of [...SETTINGS, ...sourcesIn("packages"), ...sourcesIn("apps")].sort()) {
    const bytes = readFileSync(join(ROOT, path));
    hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex");
}

/**
 * Marks a finished build.
 * @param {string} sources The hash taken before it began, so that an edit made meanwhile leaves it stale.
 */
export function markBuilt(sources) {
  writeFileSync(STAMP, stampFor(sources));
}

/**
 * Names the outputs too, so that a missing one is built again.
 * @param {string} sources
 * @returns {string}
 */
function stampFor(sources) {
  const outputs = readdirSync(join(ROOT, "dist"), { recursive: true, encoding: "utf8" }).filter(
    (name) => !name.startsWith("."),
  );
  return [sources, ...outputs.sort()].join("\n");
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function sourcesIn(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules" || entry.name.startsWith(".") || entry.name.endsWith(".test.ts")) return [];
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? sourcesIn(path) : [path];
  });
}
