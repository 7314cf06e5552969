import assert from "node:assert/strict";
import { createBranch, deleteBranch, locate, merge, pick, rebase, switchBranch } from "@respool/engine";
import type { OpId } from "@respool/model";
import { without } from "../ledger.ts";
import { among, type Session, short, type View } from "./session.ts";
import type { Action, Turn } from "./turn.ts";
import { checkWholeUnits } from "./units.ts";

/** Few, so that authors create the same branch at once, and use a deleted name again. */
const NAMES = ["x", "y", "z"];

export const BRANCHING: Record<string, Action> = {
  branch: { weight: 4, refusals: ["BRANCH_EXISTS"], run: branch },
  switch: { weight: 5, run: switchTo },
  "branch -d": { weight: 1, refusals: ["BRANCH_IN_USE"], run: remove },
  merge: { weight: 7, run: mergeFrom },
  rebase: { weight: 4, run: rebaseOnto },
  pick: { weight: 4, run: pickRange },
};

export async function branch(turn: Turn): Promise<void> {
  const { random, session, scope, call, author } = turn;
  const [name, start] = [random.pick(NAMES), random.chance(60) ? turn.before : turn.anyPoint()];
  // A name that is used again gives up what it held.
  const old = scope.log.branch(name) && session.see(author.replica, scope.on(name).head.id);
  const { op } = await createBranch(scope, call, { name, from: start.id });
  turn.before = old ?? start;
  const after = turn.did(op, { mayRemove: old?.chat, source: start.id });
  assert.deepEqual([after.chat, after.tree], [start.chat, start.tree], "a branch did not start at its point");
}

async function switchTo(turn: Turn): Promise<void> {
  const { scope, call } = turn;
  const to = turn.anyBranch(scope.branch);
  const { head } = await switchBranch(scope, call, { to });
  const now = locate(scope.engine, scope.log.id, {}, "move");
  assert.deepEqual([now.branch, now.head.id], [to, head], "a switch did not arrive");
}

function remove(turn: Turn): void {
  const name = turn.anyBranch("main");
  turn.before = turn.look(name);
  turn.did(deleteBranch(turn.scope, turn.call, name).op);
}

async function mergeFrom(turn: Turn): Promise<void> {
  const { random, session, scope, call, before } = turn;
  const from = turn.anyBranch(scope.branch);
  const source = turn.look(from);
  const only = random.chance(65) ? undefined : random.pick(["files", "chat"] as const);
  const summary = only !== "files" && random.chance(25) ? session.newWord() : undefined;
  session.trace(`  from ${short([source.id])}, only ${only}, summary ${summary}`);
  const { op } = await merge(scope, call, { from, only, summary });
  const after = turn.did(op, { source: source.id });
  const gained = after.chat.slice(before.chat.length);
  const owed = only === "files" ? [] : unknownTo(session, before, source);

  assert.deepEqual(after.chat.slice(0, before.chat.length), before.chat, "a merge changed earlier messages");
  if (summary) {
    assert.deepEqual(gained, op === before.id && owed.length === 0 ? [] : [op], "a merge did not bring one summary");
  } else {
    assert.deepEqual(gained, only === "files" ? [] : among(source.chat, gained), "a merge brought the wrong messages");
    assert.deepEqual(without(owed, gained), [], "a merge left out a new message");
  }
  if (only === "chat") assert.equal(after.tree, before.tree, "a merge of the chat changed files");
  else checkNewLines(session, before, source, after);
  if (summary) return;
  assert.equal((await merge(scope, call, { from, only })).op, op, "a second merge found more");
}

async function rebaseOnto(turn: Turn): Promise<void> {
  const { random, session, scope, call, before } = turn;
  const onto = random.chance(85) ? turn.look(turn.anyBranch(scope.branch)) : turn.anyPoint();
  const own = unknownTo(session, onto, before);
  session.trace(`  onto ${short([onto.id])}`);
  const { op } = await rebase(scope, call, { onto: onto.id });
  const after = turn.did(op, { mayRemove: without(before.chat, [...own, ...onto.chat]), source: onto.id });
  if (op === before.id) return;
  const replayed = among(before.chat, without(after.chat, onto.chat));
  assert.deepEqual(after.chat, [...onto.chat, ...replayed], "a rebase is not its base and then its own messages");
  checkNewLines(session, before, onto, after);
}

async function pickRange(turn: Turn): Promise<void> {
  const { session, scope, call, before } = turn;
  const source = turn.look(turn.anyBranch(scope.branch));
  const range = turn.anyRange(source);
  if (!range) return;
  // A ref names a point, and so the range is read in the conversation of that point's branch, which may be another.
  const last = source.refs[range.end - 1] ?? "";
  const tip = session.see(turn.author.replica, scope.on(scope.resolve(last).branch).head.id);
  const isPlain = tip.id === source.id && last === source.chat[range.end - 1];
  if (!isPlain) range.text = last;
  session.trace(`  ${range.text} of ${short([source.id])}`);
  const { op } = await pick(scope, call, { range: range.text });
  const after = turn.did(op, { source: scope.resolve(last).kind === "task.finished" ? source.id : tip.id });
  const wanted = source.chat.slice(isPlain ? range.start : range.end - 1, range.end);
  assert.deepEqual(after.chat.slice(0, before.chat.length), before.chat, "a pick changed earlier messages");
  assert.deepEqual(without(wanted, after.chat), [], "a pick left out a message");
  if (!isPlain) return;
  const gained = after.chat.slice(before.chat.length);
  assert.deepEqual(gained, among(source.chat, gained), "a pick brought the wrong messages");
  checkWholeUnits(turn, without(source.chat, before.chat), gained, source.chat);
}

/** The messages of `theirs` that cannot have reached `ours` by any route. A summary counts if one of its messages does. */
function unknownTo({ influence, standsFor }: Session, ours: View, theirs: View): OpId[] {
  const isUnknown = (message: OpId): boolean =>
    !influence.saw(ours.id, message) && (standsFor.get(message)?.some(isUnknown) ?? true);
  return theirs.chat.filter(isUnknown);
}

/** Where two sides meet, a line that one has and the other cannot know of is kept. */
function checkNewLines({ influence, writers }: Session, ours: View, theirs: View, after: View): void {
  const only = (side: View, other: View): string[] =>
    side.lines.filter((line) => !influence.saw(other.id, writers.get(line) ?? ""));
  assert.deepEqual(without([...only(ours, theirs), ...only(theirs, ours)], after.lines), [], "a new line was lost");
}
