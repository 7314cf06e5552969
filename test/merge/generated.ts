import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { Random } from "../support/random.ts";
import type { Case, Files } from "./case.ts";
import { diverge } from "./edits.ts";
import type { Repository } from "./repository.ts";

const BATCH = 200;

/** The source files under `folders` whose names match, in a fixed order. They are only read. */
export function sourcesIn(folders: readonly string[], names = /\.(c|h|[cm]?[jt]sx?|py|rs|go|md)$/): string[] {
  const under = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === ".git" ? [] : under(path);
      const size = entry.isFile() && names.test(entry.name) ? statSync(path).size : 0;
      return size > 500 && size < 200_000 ? [path] : [];
    });
  return folders.flatMap(under).sort();
}

/** One merge for each of `count` seeds. */
export function* generatedCases(git: Repository, sources: string[], from: number, count: number): Generator<Case> {
  for (let first = from; first < from + count; first += BATCH) {
    const batch = Array.from({ length: Math.min(BATCH, from + count - first) }, (_, index) => {
      const random = new Random(first + index);
      const read = (): [string, string] => {
        const path = random.pick(sources);
        return [basename(path).replace(/[^\w.]/g, "-"), readFileSync(path, "latin1")];
      };
      return { name: `seed-${first + index}`, ...diverge(random, read) };
    });
    const commits = batch.flatMap(({ name, base, ours, theirs }) => [
      commit(`${name}/base`, base),
      commit(`${name}/ours`, ours, `${name}/base`),
      commit(`${name}/theirs`, theirs, `${name}/base`),
    ]);
    git.git(["-c", "core.compression=0", "fast-import", "--quiet", "--force", "--depth=0"], commits.join(""));
    for (const sides of batch) {
      const tree = git.merge(`${sides.name}/ours`, `${sides.name}/theirs`);
      yield { ...sides, merged: tree === undefined ? undefined : git.files(tree) };
    }
  }
}

/** A commit, as `git fast-import` reads it. */
function commit(branch: string, files: Files, parent?: string): string {
  const header = `commit refs/heads/${branch}\ncommitter test <test@example.com> 0 +0000\ndata 0\n`;
  const blobs = [...files].map(([path, { mode, text }]) => `M ${mode} inline ${path}\ndata ${text.length}\n${text}\n`);
  return `${header}${parent ? `from refs/heads/${parent}\n` : ""}deleteall\n${blobs.join("")}\n`;
}
