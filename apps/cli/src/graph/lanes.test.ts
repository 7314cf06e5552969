import { expect, test } from "vitest";
import { render } from "../terminal/text.ts";
import { Lanes } from "./lanes.ts";

test("a join of three heads forks and meets again behind a lane that it has no part in", () => {
  const lanes = new Lanes();
  const graph = { j: "a", o: "s", a: "xyz", x: "r", y: "r", z: "r", r: "s", s: "" };
  const rows = Object.entries(graph).flatMap(([id, edges]) => {
    const { above, node, below } = lanes.draw(id, [...edges], id);
    return [above, node, below].flatMap((row) => (row ? [render(row, false).trimEnd()] : []));
  });
  expect(rows).toEqual(["j", "│ o", "a │", "├─│─┬─╮", "x │ │ │", "│ │ y │", "│ │ │ z", "├─│─┴─╯", "r │", "├─╯", "s"]);
});
