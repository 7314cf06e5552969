import { listed, type OpId, type Point, RespoolError } from "@respool/model";
import { toPaste } from "@respool/model/shell-line";
import { type Call, settle } from "../call.ts";
import { afterCapture } from "../record/after-capture.ts";
import { isLive, type Scope } from "../scope.ts";
import { isProtected } from "./protection.ts";
import { captureBranch, targetFor } from "./source.ts";
import { authorsOf, changedBy } from "./work.ts";

const BOOKKEEPING = new Set(["snapshot.taken", "git.moved", "review.approved", "review.protected"]);

export interface Approval {
  /** Whether the target is protected. */
  required: boolean;
  /** Who has approved this head, and is no author of its work. */
  by: string[];
  /** Whether an approval of the branch has been voided by new work. */
  voided: boolean;
}

/** Captures the branch, and approves its head. The op is for the record: only the home's own note of it counts. */
export async function approve(
  scope: Scope,
  call: Call,
  { source, head: expected }: { source: string; head?: string },
): Promise<{ op: OpId; branch: string; head: OpId }> {
  const target = targetFor(scope, source);
  const seen = expected === undefined ? undefined : scope.resolve(expected);
  const tip = await captureBranch(scope, call, source);
  if (seen) requireNoWorkSince(scope, source, seen, tip);
  const head = lastWork(scope, tip);
  const authors = authorsOf(scope.log.history, target.tip, tip);
  if (authors.includes(call.author)) {
    const message = `${call.author} cannot approve ${source}: its work is by ${listed(authors)}.`;
    throw new RespoolError("OWN_WORK", message, `Ask someone else to run ${toPaste("respool approve", [source])}.`);
  }
  return afterCapture(scope, call, {}, () => {
    scope.engine.store.gates.approve({ session: scope.log.id, branch: source, head, author: call.author });
    const { id } = scope.add(call.author, { kind: "review.approved", body: { source, head: tip.id } });
    return settle(call, { op: id, branch: source, head: tip.id });
  });
}

/** Refuses to act on a branch that has work which its reviewer has not seen. */
export function requireNoWorkSince(scope: Scope, branch: string, seen: Point, tip: Point): void {
  if (lastWork(scope, seen) === lastWork(scope, tip)) return;
  const message = `The head of ${branch} is ${tip.id.slice(0, 12)}, not ${seen.id.slice(0, 12)}.`;
  throw new RespoolError(
    "HEAD_MOVED",
    message,
    `Run ${toPaste("respool review", [branch])} again. Nothing was changed.`,
  );
}

/** Where `source` stands for a merge into the scope's branch. */
export function approvalOf(scope: Scope, source: Point): Approval {
  const { engine, log } = scope;
  const { gates } = engine.store;
  const head = lastWork(scope, source);
  const all = gates.approvals(log.id).filter((given) => given.head === head || given.branch === source.branch);
  const standing = all.filter(
    (given) => given.head === head && isLive(log, given.branch) && lastWork(scope, scope.on(given.branch).tip) === head,
  );
  const authors = standing.length > 0 ? authorsOf(log.history, scope.head, source) : [];
  return {
    required: isProtected(scope, scope.branch),
    by: [...new Set(standing.map(({ author }) => author))].filter((author) => !authors.includes(author)),
    voided: standing.length === 0 && all.length > 0,
  };
}

export function requireApproval(scope: Scope, source: Point): void {
  if (!isProtected(scope, scope.branch)) return;
  const { by, voided } = approvalOf(scope, source);
  if (by.length > 0) return;
  const { branch, id } = source;
  const why = voided ? "its approval was of another head" : "it has no approval";
  const message = `${scope.branch} is protected, and cannot take ${branch} at ${id.slice(0, 12)}: ${why}.`;
  const hint = `Ask someone who is not an author of its work to run ${toPaste("respool approve", [branch])}. Nothing was changed.`;
  throw new RespoolError("NOT_APPROVED", message, hint);
}

/** A head without the ops at its end that are no work. A peer can give any kind an effect, so the kind alone proves nothing. */
function lastWork({ engine, log: { history } }: Scope, head: Point): OpId {
  for (let point = head; ; ) {
    const { id, kind, parents } = point;
    const { files, chat } = changedBy(history, point);
    const isIdle = (BOOKKEEPING.has(kind) && !files && !chat) || engine.store.gates.isNote(id);
    if (!isIdle || parents[0] === undefined) return id;
    point = history.point(parents[0]);
  }
}
