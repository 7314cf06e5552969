import { expect, test } from "vitest";
import { Random } from "../../../../test/support/random.ts";
import { graphOf } from "./lanes.ts";
import { pointOf, rowsOf } from "./rows.ts";

const op = (id: string, parents: string, more = {}) => ({
  id,
  kind: "message.appended",
  parents: parents.split(" ").filter(Boolean),
  author: "a",
  time: 0,
  branch: "main",
  ...more,
});
const graph = (...ops) => graphOf(rowsOf(ops, new Set()));
const columns = (...ops) =>
  graph(...ops)
    .rows.map(({ column }) => column)
    .join("");

test("a branch has a lane until it is merged, and the next one takes its place", () => {
  const [x, y] = [{ branch: "x" }, { branch: "y" }];
  const merge = { kind: "branch.merged", from: "x2" };
  const ops = [op("1", ""), op("x1", "1", x), op("2", "1"), op("x2", "x1", x), op("3", "2", merge), op("y1", "3", y)];
  expect(columns(...ops)).toBe("010101");
  expect(graph(...ops).rows[4].strokes).toContainEqual({ half: "above", from: 1, to: 0, branch: "x", style: "plain" });
});

test("rewound work is a spur, and the branch goes straight on from the rewind's target", () => {
  const gone = { rewound: "all" };
  const ops = [op("1", ""), op("2", "1", gone), op("3", "2", gone), op("4", "3", { kind: "session.rewound", to: "1" })];
  expect(columns(...ops)).toBe("0110");
  expect(graph(...ops).rows[3].strokes.map(({ from, style }) => `${from} ${style}`)).toEqual(["0 plain", "1 back"]);
});

test("concurrent heads stand side by side until their join", () => {
  expect(columns(op("1", ""), op("a", "1"), op("b", "1"), op("j", "b a", { kind: "branch.joined" }))).toBe("0010");
});

test("a call folds its changes and result, also past another agent's message, and that makes no fork", () => {
  const ops = [
    op("call", "", { calls: [{ id: "c", name: "bash", subject: "ls" }] }),
    op("other", "call", { author: "b" }),
    op("patch", "other", { kind: "file.patched" }),
    op("result", "patch", { results: ["c"] }),
    op("later", "result", { kind: "file.patched" }),
  ];
  expect(rowsOf(ops, new Set()).map(pointOf)).toEqual(["result", "other", "later"]);
  expect(columns(...ops)).toBe("000");
  expect(rowsOf(ops, new Set(["call"])).map(pointOf)).toEqual(ops.map(({ id }) => id));
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])(
  "every line goes on in the next row, and none crosses a node of another branch, seed %i",
  (seed) => {
    const random = new Random(seed);
    const heads = new Map([["main", "outside"]]);
    const ops = Array.from({ length: 80 }, (_, at) => {
      const branch = random.pick(["main", "main", "x", "y", "z"]);
      const from = random.int(6) === 0 ? random.pick([...heads.values()]) : undefined;
      const made = op(`${at}`, heads.get(branch) ?? heads.get("main"), {
        branch,
        ...(from && { kind: "branch.merged", from }),
      });
      heads.set(branch, made.id);
      return made;
    });
    const { rows } = graph(...ops);
    for (const [at, { column, strokes }] of rows.entries()) {
      const leaving = strokes.filter(({ half }) => half === "below").map(({ to }) => to);
      const coming = rows[at + 1]?.strokes.filter(({ half }) => half === "above").map(({ from }) => from) ?? [];
      expect(new Set(leaving)).toEqual(new Set(coming));
      const straight = strokes.filter(({ half, from, to }) => half === "above" && from === column && to === column);
      expect(straight.filter(({ branch }) => branch !== ops[at].branch)).toEqual([]);
    }
  },
);
