import fc from "fast-check";
import { expect, test } from "vitest";
import { hashOf, MemoryObjects } from "../objects.ts";
import { diffTrees, visibleChanges } from "./diff-trees.ts";
import { editTree } from "./edit-tree.ts";
import { EMPTY_FOLDER, invert } from "./entry.ts";
import { EMPTY_TREE, Trees } from "./trees.ts";

const file = (text: string) => ({ type: "file" as const, hash: hashOf(text), size: text.length, mode: 0o644 });
const build = (trees: Trees, files: Map<string, string>) =>
  editTree(
    trees,
    EMPTY_TREE,
    [...files].map(([path, text]) => ({ path, after: file(text) })),
  );

/** Wide enough that folders split into shards and merge back. */
const files = fc
  .array(fc.tuple(fc.constantFrom("", "a/", "a/b/"), fc.nat(400), fc.constantFrom("x", "y")), {
    maxLength: 700,
    size: "max",
  })
  .map((rows) => new Map(rows.map(([folder, name, text]) => [`${folder}f${name}`, text])));

test("a tree's hash depends on its entries alone, and a diff turns one tree into another and back", () => {
  const property = fc.property(files, files, (first, second) => {
    const objects = new MemoryObjects();
    const [from, to] = [build(new Trees(objects), first), build(new Trees(objects), second)];
    const trees = new Trees(objects);
    const changes = diffTrees(trees, from, to);
    const differing = [...new Set([...first.keys(), ...second.keys()])].filter(
      (path) => first.get(path) !== second.get(path),
    );
    expect(changes.map(({ path }) => path)).toEqual(differing.sort());
    expect(editTree(trees, from, changes)).toBe(to);
    expect(editTree(trees, to, changes.map(invert))).toBe(from);
    expect(new Map(trees.entries(to))).toEqual(new Map([...second].map(([path, text]) => [path, file(text)])));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("an edit in a folder of 20,000 files writes a few small nodes", () => {
  let written = 0;
  const objects = new (class extends MemoryObjects {
    override put(content: Buffer) {
      written += content.length;
      return super.put(content);
    }
  })();
  const trees = new Trees(objects);
  const tree = build(trees, new Map(Array.from({ length: 20_000 }, (_, index) => [`flat/${index}.txt`, "x"])));
  written = 0;
  editTree(trees, tree, [{ path: "flat/7.txt", after: file("y") }]);
  expect(written).toBeGreaterThan(0);
  expect(written).toBeLessThan(16_000);
});

test("listing goes on after any path", () => {
  const trees = new Trees(new MemoryObjects());
  const tree = build(trees, new Map(["a/b/c", "a/b/d", "a/e", "a.txt", "z"].map((path) => [path, ""])));
  const all = [...trees.entries(tree)].map(([path]) => path);
  for (const [index, path] of all.entries()) {
    expect([...trees.entries(tree, "", path.split("/"))].map(([rest]) => rest)).toEqual(all.slice(index + 1));
  }
});

test("a file and a folder at one path are reported, and the edit wins", () => {
  const trees = new Trees(new MemoryObjects());
  const clashes: string[] = [];
  const tree = build(
    trees,
    new Map([
      ["d/f", "1"],
      ["g", "2"],
    ]),
  );
  const edits = [
    { path: "d", after: file("3") },
    { path: "g/h", after: file("4") },
  ];
  const result = editTree(trees, tree, edits, (path) => clashes.push(path));
  expect(clashes).toEqual(["d", "g"]);
  expect([...trees.entries(result)].map(([path]) => path)).toEqual(["d", "g/h"]);
});

test("an empty folder that gains a file is not shown as deleted", () => {
  const trees = new Trees(new MemoryObjects());
  const empty = editTree(
    trees,
    EMPTY_TREE,
    ["d", "e"].map((path) => ({ path, after: EMPTY_FOLDER })),
  );
  const changes = diffTrees(trees, empty, build(trees, new Map([["d/f", ""]])));
  expect(changes.map(({ path }) => path)).toEqual(["d", "d/f", "e"]);
  expect(visibleChanges(changes).map(({ path }) => path)).toEqual(["d/f", "e"]);
});

test("conflicts survive encoding, and are listed", () => {
  const objects = new MemoryObjects();
  const conflicted = {
    ...file("marked"),
    conflict: { sides: [file("1"), null], bases: [{ type: "symlink" as const, target: "t" }] },
  };
  const plain = build(new Trees(objects), new Map(Array.from({ length: 300 }, (_, index) => [`d/${index}`, ""])));
  const tree = editTree(new Trees(objects), plain, [{ path: "d/5", after: conflicted }]);
  expect(new Trees(objects).conflicts(tree)).toEqual([["d/5", conflicted]]);
});

test("a node with an unsafe name is refused", () => {
  const objects = new MemoryObjects();
  const tree = objects.put(Buffer.from(JSON.stringify({ children: [["..", ["d"]]] })));
  expect(() => [...new Trees(objects).entries(tree)]).toThrow("is not a tree node");
});

test("an edit that is made again still stores its nodes, and still tells of a clash", () => {
  const stored = new Map<string, Buffer>();
  const trees = new Trees({
    has: (hash) => stored.has(hash),
    get: (hash) => stored.get(hash) as Buffer,
    put: (content) => (stored.set(hashOf(content), content) && hashOf(content)) as string,
  });
  const edits = [{ path: "a/b/c", after: { type: "symlink" as const, target: "x" } }];
  const tree = editTree(trees, EMPTY_TREE, edits);
  const nodes = [...stored.keys()].sort();
  stored.delete(nodes.find((node) => node !== tree) as string);
  expect(editTree(trees, EMPTY_TREE, edits)).toBe(tree);
  expect([...stored.keys()].sort()).toEqual(nodes);

  const clashes: string[] = [];
  for (const _ of [1, 2])
    editTree(trees, tree, [{ path: "a", after: edits[0]?.after ?? null }], (path) => clashes.push(path));
  expect(clashes).toEqual(["a", "a"]);
});
