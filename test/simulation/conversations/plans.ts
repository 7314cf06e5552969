import assert from "node:assert/strict";
import { draftPlan, rebaseByPlan } from "@respool/engine";
import { type OpId, RespoolError } from "@respool/model";
import { without } from "../ledger.ts";
import type { Turn } from "./turn.ts";

/** Stands for a message that the plan writes. */
const NEW = "new";

/** Edits a drafted plan at random. Ops may arrive while it is being edited. */
export async function rebaseByAnyPlan(turn: Turn): Promise<void> {
  const { random, session, scope, call, author, before: drafted } = turn;
  if (drafted.refs.length < 2) return;
  const { plan } = draftPlan(scope, { from: random.pick(drafted.refs.slice(-6, -1)) });
  const refs = [...plan.matchAll(/^pick (\w+)/gm)].map(([, ref = ""]) => ref);
  const starts = refs.map((ref) => drafted.refs.findIndex((id) => id.startsWith(ref)));
  const units = refs.map((ref, index) => ({ ref, chat: drafted.chat.slice(starts[index], starts[index + 1]) }));

  const lines: string[] = [];
  const groups: OpId[][] = [];
  for (const { ref, chat } of random.chance(40) ? random.shuffled(units) : units) {
    const verb = random.pick(["pick", "pick", "pick", "drop", "delete", "reword", groups[0] ? "squash" : "pick"]);
    const hasText = verb === "reword" || (verb === "squash" && random.chance(50));
    if (verb !== "delete") lines.push(`${verb} ${ref} ${hasText ? session.newWord() : ""}`);
    if (verb === "pick") groups.push(chat);
    if (verb === "reword") groups.push([NEW, ...chat.slice(1)]);
    if (verb === "squash") groups.splice(-1, 1, [NEW]);
  }
  if (lines.length === 0) return;
  const expected = [...drafted.chat.slice(0, starts[0]), ...groups.flat()];
  const edited = [...lines, /^# Range: .*$/m.exec(plan)?.[0]].join("\n");
  session.trace(edited.replace(/^/gm, "    "));

  if (random.chance(40)) session.network.deliver(author);
  const before = turn.look();
  turn.before = before;
  const isStale = before.id !== drafted.id;
  const done = await rebaseByPlan(scope, call, { plan: edited }).catch((error: unknown) => {
    if (!(isStale && error instanceof RespoolError && ["BAD_PLAN", "BAD_RANGE"].includes(error.code))) throw error;
  });
  if (!done) return assert.equal(turn.look().id, before.id, "a refused plan changed something");

  // What has arrived may have joined a call to its result, and then goes with that unit.
  const mayRegroup = isStale && before.chat.some((id) => turn.blocksOf(id).some(({ type }) => type === "tool-result"));
  const after = turn.did(done.op, { mayRemove: mayRegroup ? before.chat : without(drafted.chat, expected) });
  if (isStale) return;
  const outcome = after.chat.map((message) => (before.chat.includes(message) ? message : NEW));
  assert.deepEqual(outcome, expected, "a plan was not carried out as written");
}
