import { pairCalls } from "@respool/model";
import { messagesAt } from "../read/context.ts";
import type { Scope } from "../scope.ts";
import { tasksOf } from "./tasks.ts";

/** How far back an open call is looked for. */
const RECENT_MESSAGES = 200;

/** Adds the result of each task that has ended, unless that would come between a call and its result. Call in a transaction. */
export function deliverResults(scope: Scope): void {
  const { log } = scope;
  // Most sessions have no task, and this runs with every message.
  if (!log.hasKind("task.finished")) return;
  const due = tasksOf(log).filter(
    ({ parent, result, delivered }) => parent === scope.branch && result !== null && !delivered,
  );
  if (due.length === 0 || hasOpenCall(scope)) return;
  for (const { id, result, author } of due) {
    const added = [{ message: result ?? "", position: "end" }];
    scope.add(log.history.point(result ?? "").author ?? author, { kind: "task.delivered", body: { task: id, added } });
  }
}

/** A call is open until it has a result, or its author has gone on to say something else. */
function hasOpenCall({ log, head }: Scope): boolean {
  const messages = messagesAt(log.history, head, RECENT_MESSAGES);
  const lastSpoke = new Map<string, number>();
  for (const [index, { author, content }] of messages.entries()) {
    if (content.some(({ type }) => type === "text") && content.every(({ type }) => !type.startsWith("tool-")))
      lastSpoke.set(author, index);
  }
  return pairCalls(messages).some(
    ({ call, result }) => !result && call.message > (lastSpoke.get(messages[call.message]?.author ?? "") ?? -1),
  );
}
