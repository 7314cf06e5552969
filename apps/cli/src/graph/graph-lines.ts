import { cell, widest } from "../terminal/layout.ts";
import { bold, type Text } from "../terminal/text.ts";
import { opRows } from "../views/op.ts";
import type { Lanes } from "./lanes.ts";
import type { GraphNode } from "./nodes.ts";

/** However many lanes there are, this much of each op's line is shown. */
const LEAST_TEXT_WIDTH = 40;

/** One page of the log beside its graph, which goes on in `lanes` from the page before. */
export function graphLines(lanes: Lanes, nodes: readonly GraphNode[], head: string, width: number): Text[] {
  const drawn = nodes.map(({ op, edges }) => lanes.draw(op.id, edges, op.id === head ? bold("@") : "○"));
  const graphWidth = widest(drawn.map(({ node }) => node));
  const rows = opRows(
    nodes.map(({ op }) => op),
    Math.max(LEAST_TEXT_WIDTH, width - graphWidth),
  );
  return drawn.flatMap(({ above, node, through, below }, at) => [
    ...(above ? [above] : []),
    ...(rows[at] ?? []).map((text, row): Text => [cell(row === 0 ? node : through, graphWidth), text]),
    ...(below ? [below] : []),
  ]);
}
