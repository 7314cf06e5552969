import type { OpSummary } from "@respool/client";

/** An op, and the ops that lines lead down to from it. */
export interface GraphNode {
  op: OpSummary;
  edges: string[];
}

/** Parents, and a merge's source. A rebase, and a branch whose name was used before, grow from where they start. */
export function nodeOf(op: OpSummary): GraphNode {
  const restarts = op.kind === "branch.reset" || op.kind === "branch.created";
  const bases = restarts && op.to ? [op.to] : op.parents;
  return { op, edges: [...new Set(op.kind === "branch.merged" && op.from ? [...bases, op.from] : bases)] };
}

/** A story's ops, with lines that pass over what it leaves out. `isWhole` says that it was read to its start. */
export function storyNodes(story: readonly OpSummary[], isWhole: boolean): GraphNode[] {
  const told = new Set(story.map(({ id }) => id));
  return story.map((op, at) => {
    const past = (edge: string): string => {
      if (told.has(edge) || edge === op.from) return edge;
      if (op.kind === "session.rewound" && op.to && told.has(op.to)) return op.to;
      // In a story that was cut short, a line may lead to an op beyond the cut.
      return isWhole || op.kind === "session.rewound" ? (story[at + 1]?.id ?? edge) : edge;
    };
    return { op, edges: [...new Set(nodeOf(op).edges.map(past))] };
  });
}

/** The ops that merges brought in and the story lacks, at most `most`. `everyOp` is read only as far as needed. */
export async function sourceNodes(
  story: readonly GraphNode[],
  everyOp: AsyncIterable<{ ops: OpSummary[] }>,
  most: number,
): Promise<GraphNode[]> {
  const told = new Set(story.map(({ op }) => op.id));
  const sources = story.flatMap(({ op }) => (op.kind === "branch.merged" && op.from ? [op.from] : []));
  const wanted = new Set(sources.filter((id) => !told.has(id)));
  const nodes: GraphNode[] = [];
  if (wanted.size === 0) return nodes;
  for await (const { ops } of everyOp) {
    for (const op of ops) {
      if (!wanted.delete(op.id)) continue;
      const node = nodeOf(op);
      nodes.push(node);
      for (const edge of node.edges) if (!told.has(edge)) wanted.add(edge);
      if (wanted.size === 0 || nodes.length >= most) return nodes;
    }
  }
  return nodes;
}

/** Orders nodes as `git log --topo-order` does: children first, and each run of work in one piece. */
export function childrenFirst(nodes: readonly GraphNode[]): GraphNode[] {
  const byId = new Map(nodes.map((node) => [node.op.id, node]));
  const children = new Map<string, number>();
  for (const edge of nodes.flatMap(({ edges }) => edges)) children.set(edge, (children.get(edge) ?? 0) + 1);
  const ready = nodes.filter(({ op }) => !children.has(op.id)).reverse();
  const ordered: GraphNode[] = [];
  for (let node = ready.pop(); node; node = ready.pop()) {
    ordered.push(node);
    for (const edge of node.edges) {
      const left = (children.get(edge) ?? 0) - 1;
      children.set(edge, left);
      const next = byId.get(edge);
      if (left === 0 && next) ready.push(next);
    }
  }
  return ordered;
}
