import { type Hash, type OpId, type Point, pointBefore, promptOf, RespoolError } from "@respool/model";
import type { Scope } from "../scope.ts";
import { countMessages } from "./context.ts";
import { type TimelineOp, timelineOp } from "./timeline-op.ts";

/** How many captures in a row count as one message's step. */
const MOST_PATCHES = 100;

export interface Placed {
  op: TimelineOp;
  rank: number | null;
  tree: Hash;
  messages: number;
  prompt: OpId | null;
  before: OpId | null;
}

/** A point, named by a ref or by its rank in the timeline, and where it stands in its turn. */
export function point(scope: Scope, { at, rank }: { at?: string; rank?: number }): Placed {
  const { history, index, ranks } = scope.log;
  const found = scope.resolve(rank === undefined ? at : atRank(scope, rank));
  const seq = index.seqOf(found.id) ?? 0;
  const before = beforeStep(scope, found);
  return {
    op: timelineOp(scope, found.id),
    rank: seq > 0 ? ranks.upTo(seq) - 1 : null,
    tree: found.tree,
    messages: countMessages(history, found),
    prompt: promptOf(history, found),
    before: before.tree === found.tree ? null : before.id,
  };
}

function atRank({ log: { ranks } }: Scope, rank: number): OpId {
  const [found] = ranks.from(rank, 1);
  if (found) return found.id;
  throw new RespoolError("UNKNOWN_REF", `The session has only ${ranks.count()} ops.`, "Ranks count from 0.");
}

/** A message or a checkpoint changes no file itself. Its step has the captures that were made for it. */
function beforeStep({ log: { history } }: Scope, { id, kind }: Point): Point {
  let before = pointBefore(history, id);
  if (kind !== "message.appended" && kind !== "snapshot.taken") return before;
  for (let left = MOST_PATCHES; left > 0 && before.kind === "file.patched"; left--)
    before = pointBefore(history, before.id);
  return before;
}
