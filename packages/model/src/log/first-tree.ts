import { faultOfTree } from "../files/tree-limits.ts";
import type { Trees } from "../files/trees.ts";
import { type Op, readOp } from "./op-text.ts";

/** Why a session from elsewhere must not be taken in, if `op` is its first and there is a reason. It needs the tree's nodes. */
export function faultOfFirstTree(trees: Trees, op: Op): string | undefined {
  const reading = op.parents.length === 0 ? readOp(trees.objects, op) : undefined;
  const isStart = reading && "kind" in reading && reading.kind === "session.started";
  return isStart ? faultOfTree(trees, reading.body.tree) : undefined;
}
