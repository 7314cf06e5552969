import fc from "fast-check";
import { expect, test } from "vitest";
import { hashOf } from "../objects.ts";
import { decodeNode, encodeNode } from "./node-codec.ts";
import { isSafeName } from "./paths.ts";
import type { Child, TreeNode } from "./tree-node.ts";

const hash = fc.string().map(hashOf);
const file = fc.record({ type: fc.constant("file" as const), hash, size: fc.maxSafeNat(), mode: fc.nat(0o777) });
const symlink = fc.record({ type: fc.constant("symlink" as const), target: fc.constantFrom("a/b", "資料", '"\n') });
const conflict = fc.record({ sides: fc.tuple(file, fc.option(symlink)), bases: fc.tuple(fc.option(file)) });
const subtree = fc.record({ type: fc.constant("tree" as const), hash, count: fc.nat(), conflicts: fc.nat() });
const child: fc.Arbitrary<Child> = fc.oneof(
  file,
  symlink,
  subtree,
  fc.constant({ type: "folder" as const }),
  fc.tuple(fc.oneof(file, symlink), conflict).map(([version, conflict]) => ({ ...version, conflict })),
);
const name = fc.string({ unit: "binary", minLength: 1 }).filter(isSafeName);
const node: fc.Arbitrary<TreeNode> = fc.oneof(
  fc.array(fc.tuple(name, child)).map((children) => ({ children: new Map(children) })),
  fc.array(fc.option(subtree), { minLength: 16, maxLength: 16 }).map((shards) => ({ shards })),
);

test("a node reads back as written, and its bytes do not depend on the order of names or fields", () => {
  const reversed = (child: Child) => Object.fromEntries(Object.entries(child).reverse()) as Child;
  fc.assert(
    fc.property(node, (node) => {
      const bytes = encodeNode(node);
      expect(decodeNode("", bytes)).toEqual(node);
      if ("shards" in node) return;
      const children = new Map([...node.children].reverse().map(([name, child]) => [name, reversed(child)]));
      expect(encodeNode({ children })).toEqual(bytes);
    }),
    { seed: 1 },
  );
});

test("damaged bytes are refused, or read as a node whose names are safe", () => {
  fc.assert(
    fc.property(node, fc.nat(), fc.nat(255), fc.boolean(), (node, place, byte, cut) => {
      const bytes = encodeNode(node);
      bytes[place % bytes.length] = byte;
      let read: TreeNode;
      try {
        read = decodeNode("", cut ? bytes.subarray(0, place % bytes.length) : bytes);
      } catch (error) {
        return void expect(error).toMatchObject({ code: "STORE_DAMAGED" });
      }
      expect("shards" in read || [...read.children.keys()].every(isSafeName)).toBe(true);
      expect(decodeNode("", encodeNode(read))).toEqual(read);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each(["..", ".git", "GIT~1", "a\\..", "a/b"])("a node that names %s is refused", (name) => {
  const bytes = encodeNode({ children: new Map([[name, { type: "folder" }]]) });
  expect(() => decodeNode("abc", bytes)).toThrow("Object abc is not a tree node.");
});
