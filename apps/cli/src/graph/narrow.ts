import type { GraphNode } from "./nodes.ts";

/** Only the `wanted` of nodes that come children first. A line passes over the others, to the nearest that is shown. */
export function narrowed(nodes: readonly GraphNode[], wanted: ReadonlySet<string>): GraphNode[] {
  const nearest = new Map<string, string[]>();
  const shown: GraphNode[] = [];
  for (const { op, edges } of nodes.toReversed()) {
    const below = [...new Set(edges.flatMap((edge) => nearest.get(edge) ?? []))];
    nearest.set(op.id, wanted.has(op.id) ? [op.id] : below);
    if (wanted.has(op.id)) shown.push({ op, edges: below });
  }
  return shown.reverse();
}
