import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { Blame } from "./blame.ts";

test("a join gives each line to the side that wrote it, also where the other side renamed the file", () => {
  const log = new MemoryLog();
  const base = log.write(log.root, { f: "1\n2\n3\n4\n5\n6\n" });
  const ours = log.write(base, { f: "a\n2\n3\n4\n5\n6\n" });
  const theirs = log.write(base, { f: null, g: "1\n2\n3\n4\n5\nz\n" }, { author: "b" });
  const head = log.history.point(log.join(ours, theirs));
  const blame = new Blame(
    log.history,
    head,
    { tree: head.tree, path: "g", version: log.file("a\n2\n3\n4\n5\nz\n") },
    6,
  );
  while (blame.step());
  expect(blame.writers).toEqual([ours, base, base, base, base, theirs]);
});
