import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, snapshot, tempDir, write } from "../../../../test/support/files.ts";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { Random } from "../../../../test/support/random.ts";
import { diffTrees } from "../files/diff-trees.ts";
import { editTree } from "../files/edit-tree.ts";
import { EMPTY_TREE } from "../files/trees.ts";
import { editsOfDiff } from "./apply-diff.ts";
import { formatChange } from "./format-diff.ts";

const NAMES = [
  "a.txt",
  "d/b c.txt",
  'q"uote',
  "資料.txt",
  "new\nline",
  "back\\slash",
  "-x",
  ...Array.from({ length: 30 }, (_, n) => `f${n}`),
];

function randomTree(log: MemoryLog, random: Random, binary: boolean) {
  const text = () =>
    Array.from({ length: random.int(30) }, (_, line) =>
      random.chance(85) ? `line ${line}` : random.pick(["", "-- x", "é\r"]),
    ).join("\n");
  const edits = NAMES.filter(() => random.chance(80)).map((path) => {
    if (random.chance(10)) return { path, after: { type: "symlink" as const, target: random.pick(["x", "y"]) } };
    const content = binary && random.chance(20) ? random.bytes(random.int(300)) : text() + random.pick(["", "\n"]);
    return { path, after: log.file(content, random.pick([0o644, 0o644, 0o755])) };
  });
  return editTree(log.trees, EMPTY_TREE, edits);
}

function pair(seed: number, binary: boolean) {
  const [log, random] = [new MemoryLog(), new Random(seed)];
  const [from, to] = [randomTree(log, random, binary), randomTree(log, random, binary)];
  return {
    log,
    from,
    to,
    diff: diffTrees(log.trees, from, to)
      .map((change) => formatChange(log.objects, change).patch)
      .join(""),
  };
}

function onDisk(log: MemoryLog, tree: string) {
  const dir = tempDir();
  for (const [path, entry] of log.trees.entries(tree)) {
    write(dir, { [path]: entry.type === "file" ? log.objects.get(entry.hash) : "" });
    if (entry.type === "file") chmodSync(join(dir, path), entry.mode);
    if (entry.type !== "symlink") continue;
    write(dir, { [path]: null });
    symlinkSync(entry.target, join(dir, path));
  }
  return dir;
}

test.each([1, 2, 3, 4, 5])("git applies the diff of two random trees (seed %i)", (seed) => {
  const { log, from, to, diff } = pair(seed, true);
  const [dir, scratch] = [onDisk(log, from), tempDir()];
  write(scratch, { patch: diff });
  const umask = process.umask(0o022);
  git(dir, "apply", "--whitespace=nowarn", join(scratch, "patch"));
  process.umask(umask);
  expect(snapshot(dir)).toEqual(snapshot(onDisk(log, to)));
});

test("a diff of text files applies to its own tree", () => {
  for (let seed = 0; seed < 30; seed++) {
    const { log, from, to, diff } = pair(seed, false);
    expect(diffTrees(log.trees, editTree(log.trees, from, editsOfDiff(log.trees, from, diff)), to)).toEqual([]);
  }
});

test("a file whose lines are all reversed is diffed within the bound", () => {
  const log = new MemoryLog();
  const lines = Array.from({ length: 20_000 }, (_, line) => `${line}\n`);
  const change = { path: "a", before: log.file(lines.join("")), after: log.file(lines.toReversed().join("")) };
  expect(formatChange(log.objects, change).deletions).toBeGreaterThanOrEqual(19_999);
});

test.each([
  ["not a diff", "BAD_PATCH"],
  ["--- a/a\n+++ b/a\n@@ -1 +1 @@\n-other\n+2\n", "PATCH_FAILED"],
  ["--- a/absent\n+++ b/absent\n@@ -1 +1 @@\n-1\n+2\n", "PATCH_FAILED"],
  ["--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+2\n", "PATCH_FAILED"],
  ["--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+2\n", "BAD_PATH"],
])("the diff %j is refused", (diff, code) => {
  const log = new MemoryLog();
  const { tree } = log.history.point(log.write(log.root, { a: "1\n" }));
  expect(() => editsOfDiff(log.trees, tree, diff)).toThrow(expect.objectContaining({ code }));
});
