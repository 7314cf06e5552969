import { incoming, mergeTrees, messageAt, type OpId, textOf } from "@respool/model";
import type { GuardResult } from "@respool/store";
import type { Call } from "../call.ts";
import { guardsOf } from "../guard/guards.ts";
import { runGuard } from "../guard/run-guards.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import { type Diff, patchBetween } from "../read/diff.ts";
import { observe } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { type Approval, approvalOf } from "./approval.ts";
import { captureBranch, targetFor } from "./source.ts";
import { authorsOf } from "./work.ts";

const PROMPT_LENGTH = 2000;

export interface Review extends Pick<Diff, "diff" | "files"> {
  branch: string;
  into: string;
  head: OpId;
  authors: string[];
  prompts: { op: OpId; author: string; text: string }[];
  guards: GuardResult[];
  conflicts: ConflictedPath[];
  approval: Approval;
}

/** Captures a branch, and tells all that bears on merging it. With `rerun`, no guard's earlier result is used. */
export async function review(
  scope: Scope,
  call: Call,
  { source: branch, stat, rerun }: { source: string; stat?: boolean; rerun?: boolean },
): Promise<Review> {
  const { history } = scope.log;
  const { trees, gates } = scope.engine.store;
  const target = targetFor(scope, branch);
  const source = await captureBranch(scope, call, branch);
  const present = await target.exclusive((folder) => observe(target, folder, call));
  const { messages, baseOf } = incoming(history, target.head, source);
  const base = baseOf(source);
  const merged = mergeTrees(trees, base, present.tree, source.tree);

  const prompts = messages.flatMap(({ op, entry }) => {
    const { kind, author } = history.point(entry.message);
    const { role, content } = messageAt(history, entry);
    const words = content.filter(({ type }) => type !== "tool-result");
    if (role !== "user" || words.length === 0 || kind === "review.failed") return [];
    return [{ op, author: author ?? "", text: words.map(textOf).join("\n").slice(0, PROMPT_LENGTH).toWellFormed() }];
  });
  const guards: GuardResult[] = [];
  for (const guard of guardsOf(target)) {
    const known = rerun ? undefined : gates.result(guard.id, merged);
    guards.push(known ?? (await runGuard(target, call.work, guard, merged)));
  }
  return {
    branch,
    into: target.branch,
    head: source.id,
    authors: authorsOf(history, target.head, source),
    prompts,
    ...(await patchBetween(scope, call, base, source.tree, { stat })),
    guards,
    conflicts: conflictedPaths(trees, merged),
    approval: approvalOf(target, source),
  };
}
