import assert from "node:assert/strict";
import { compact, drop, rewind, undoOrRedo } from "@respool/engine";
import type { OpId } from "@respool/model";
import { without } from "../ledger.ts";
import { rebaseByAnyPlan } from "./plans.ts";
import { among, short, type View } from "./session.ts";
import type { Action, Turn } from "./turn.ts";
import { checkWholeUnits } from "./units.ts";

export const REWRITING: Record<string, Action> = {
  compact: { weight: 3, run: (turn) => cut(turn, "compact") },
  "compact --to": { weight: 1, run: compactTo },
  drop: { weight: 2, run: (turn) => cut(turn, "drop") },
  "rebase --plan": { weight: 4, run: rebaseByAnyPlan },
  rewind: { weight: 2, run: goBack },
  undo: { weight: 4, refusals: ["NOTHING_TO_UNDO"], run: (turn) => invert(turn, "undo") },
  redo: { weight: 2, refusals: ["NOTHING_TO_REDO"], run: (turn) => invert(turn, "redo") },
};

async function cut(turn: Turn, how: "compact" | "drop"): Promise<void> {
  const { random, session, scope, call, before } = turn;
  const range = turn.anyRange(before);
  if (!range) return;
  const summary = random.chance(70) ? session.newWord() : undefined;
  const { op, warnings } = await (how === "drop"
    ? drop(scope, call, { range: range.text })
    : compact(scope, call, { range: range.text, summary }));
  const asked = before.chat.slice(range.start, range.end);
  const after = turn.did(op ?? "", { mayRemove: warnings.length > 0 ? before.chat : asked });
  const removed = without(before.chat, after.chat);
  const summaries = how === "compact" ? [after.id] : [];
  for (const id of summaries) session.standsFor.set(id, removed);

  const expected = before.chat.toSpliced(before.chat.indexOf(removed[0] ?? ""), removed.length, ...summaries);
  assert.deepEqual(
    [without(after.chat, summaries), after.tree],
    [without(expected, summaries), before.tree],
    `${how} did not take out one stretch`,
  );
  if (!sharesEveryPosition(before, removed))
    assert.deepEqual(after.chat, expected, "a summary is not in its range's place");
  assert.deepEqual(without(asked, removed), [], `${how} left a message of its range`);
  checkWholeUnits(turn, before.chat, removed);
}

/** Concurrent summaries of one stretch share a position, and no order is promised within one. */
function sharesEveryPosition({ chat, places }: View, range: OpId[]): boolean {
  const positionsOf = (messages: OpId[]): string[] =>
    places.filter((place) => messages.includes(place.slice(0, 64))).map((place) => place.slice(65));
  const others = positionsOf(without(chat, range));
  return range.every((message) => among(positionsOf([message]), others).length > 0);
}

async function compactTo(turn: Turn): Promise<void> {
  const { random, session, scope, call, before } = turn;
  const { op, ranges } = await compact(scope, call, { to: 1 + random.int(300) });
  const spans = ranges.map(({ first, last }) =>
    before.chat.slice(before.refs.indexOf(first), before.refs.indexOf(last) + 1),
  );
  const after = turn.did(op ?? "", { mayRemove: among(before.chat.slice(0, -2), spans.flat()) });
  const summaries = without(after.chat, before.chat);
  assert.deepEqual([summaries.length, after.tree], [spans.length, before.tree], "a range did not become one summary");
  for (const [index, id] of summaries.entries()) session.standsFor.set(id, spans[index] ?? []);
  checkWholeUnits(turn, before.chat, without(before.chat, after.chat));
}

async function goBack(turn: Turn): Promise<void> {
  const { random, session, scope, call, before } = turn;
  const target = turn.anyPoint();
  const only = random.chance(80) ? undefined : random.pick(["files", "chat"] as const);
  const [{ chat }, { tree }] = [only === "files" ? before : target, only === "chat" ? before : target];
  session.trace(`  to ${short([target.id])}, only ${only}`);
  const { op } = await rewind(scope, call, { to: target.id, only });
  const after = turn.did(op ?? "", { mayRemove: without(before.chat, chat), source: target.id });
  assert.deepEqual([after.chat, after.tree], [chat, tree], "a rewind did not reach its target");
}

/** It inverts a whole action of this author's on this branch, and touches no message that the action left alone. */
async function invert(turn: Turn, step: "undo" | "redo"): Promise<void> {
  const { session, scope, call, before } = turn;
  const { op, inverts } = await undoOrRedo(scope, call, step, {});
  session.trace(`  inverts ${short([inverts])}`);
  const { author, branch, kind } = scope.resolve(inverts);
  const [from, to] = [session.starts.get(inverts), session.views.get(inverts) as View];
  assert(from && author === call.author && branch === scope.branch, `${step} chose no action of its author's`);
  assert.equal(kind === "session.undone", step === "redo", `${step} chose the wrong kind of op`);

  const after = turn.did(op, { mayRemove: without(to.chat, from.chat) });
  const restored = without(without(from.chat, to.chat), before.chat);
  assert.deepEqual(without(after.chat, before.chat).sort(), restored.sort(), `${step} restored the wrong messages`);
  if (before.id === inverts)
    assert.deepEqual([after.chat, after.tree], [from.chat, from.tree], `${step} did not go straight back`);
}
