import { flagsOf, type History, listed, type Point, Story } from "@respool/model";
import { mayFollow } from "../move/follow.ts";
import type { Scope } from "../scope.ts";

/** A join's flags stay in `status` for this many ops, or until a rewind or an undo deals with them. */
const FLAGGED_FOR = 50;

export function describeFlags(history: History, join: Point): string[] {
  const { builtOnRewound, summariesOfRemoved, rewindsDisagree } = flagsOf(history, join);
  const flags: string[] = [];
  if (builtOnRewound.length > 0) {
    const authors = listed([...new Set(builtOnRewound.map((id) => history.point(id).author ?? ""))]);
    const ids = listed(builtOnRewound.map((id) => id.slice(0, 8)));
    flags.push(`Messages by ${authors} (${ids}) were kept, but build on context that has since been rewound.`);
  }
  for (const id of summariesOfRemoved) {
    const summary = `The summary ${id.slice(0, 8)} by ${history.point(id).author}`;
    flags.push(`${summary} was kept, but covers messages that have since been removed.`);
  }
  if (rewindsDisagree)
    flags.push(
      "Concurrent rewinds went different ways, so chat and files may disagree. A new rewind puts them in step.",
    );
  return flags;
}

/** What someone working in this scope should know, and would not see in the files or the conversation. */
export function warningsOf(scope: Scope): string[] {
  const { engine, log, at } = scope;
  const warnings: string[] = [];
  const waiting = log.waitingCount();
  if (waiting > 0)
    warnings.push(
      `${waiting} ${waiting === 1 ? "op waits" : "ops wait"} for earlier ops or for content that no peer has sent yet.`,
    );
  if (scope.checkout?.live === 0 && engine.store.shares.find(log.id)) {
    warnings.push(
      "This home is a copy, so it neither captures nor follows here by itself. `respool sync` makes it; do that only if the original has stopped.",
    );
  } else if (at && scope.isBehind) {
    const problem = mayFollow(scope)
      ? engine.following.problems.get(at.id)
      : "It follows once the running tool or the pause has ended.";
    if (problem) warnings.push(`The branch has changes that are not in this folder yet. ${problem}`);
  }

  const story = new Story(log.history, scope.head.id);
  for (let step = story.next(), count = 0; step && count < FLAGGED_FOR; step = story.next(), count++) {
    if (step.point.kind.startsWith("session.")) break;
    if (step.point.kind === "branch.joined") warnings.push(...describeFlags(log.history, step.point));
  }
  return [...new Set(warnings)];
}
