import { expect, test } from "vitest";
import { Random } from "../../../../test/support/random.ts";
import { comparePositions, type Position, positionAfter, rootPosition } from "./positions.ts";

function tree() {
  const all = new Map<string, Position>([["root", rootPosition({ id: "root", branch: "main", author: "a", time: 0 })]]);
  const positions = {
    reads: 0,
    position(id: string) {
      positions.reads++;
      return all.get(id) as Position;
    },
  };
  const add = (anchor: string, id: string, fields = {}) =>
    all.set(id, positionAfter(positions, anchor, { id, branch: "main", author: "a", time: 0, ...fields }));
  const sorted = (ids: string[]) => ids.toSorted((a, b) => comparePositions(positions, a, b));
  return { all, positions, add, sorted };
}

test("siblings sort by the anchor's branch, its author, time, then id", () => {
  const { add, sorted } = tree();
  add("root", "1", { branch: "other" });
  add("root", "2", { author: "b", time: 2 });
  add("root", "4", { author: "b", time: 1 });
  add("root", "3", { author: "c", time: 1 });
  add("root", "5", { time: 9 });
  expect(sorted(["1", "2", "3", "4", "5", "root"])).toEqual(["root", "5", "3", "4", "2", "1"]);
});

test("the order is that of a depth-first reading of the tree", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed);
    const { all, add, sorted } = tree();
    for (let time = 1; time <= 200; time++) add(random.pick([...all.keys()].slice(-4)), `p${time}`, { time });
    const read = (id: string): string[] => [
      id,
      ...[...all.values()].filter((p) => p.anchor === id && p.id !== id).flatMap((p) => read(p.id)),
    ];
    expect(sorted(random.shuffled([...all.keys()]))).toEqual(read("root"));
  }
});

test("comparing the ends of two runs of 50,000 reads few positions", () => {
  const { positions, add } = tree();
  for (const run of ["a", "b"]) for (let n = 0; n < 50_000; n++) add(n === 0 ? "root" : `${run}${n - 1}`, `${run}${n}`);
  positions.reads = 0;
  expect(comparePositions(positions, "a49999", "b31234")).toBeLessThan(0);
  expect(positions.reads).toBeLessThan(200);
});
