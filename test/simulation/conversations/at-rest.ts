import assert from "node:assert/strict";
import { branches, tasks } from "@respool/engine";
import type { OpId } from "@respool/model";
import type { Replica } from "../replica.ts";
import { checkContexts } from "./contexts.ts";
import { type Session, viewOf } from "./session.ts";
import { checkShortcuts } from "./shortcuts.ts";

/** Gives everyone everything, and checks every branch, deleted or not. */
export function checkAtRest(session: Session): void {
  const { authors, network, random } = session;
  const replicas = authors.map(({ replica }) => replica);
  network.heal();
  const tipsOf = (replica: Replica): Map<string, OpId> =>
    new Map(replica.log.branches().map(({ name }) => [name, session.see(replica, replica.scope.on(name).head.id).id]));
  const stateOf = (replica: Replica): object => ({
    tips: tipsOf(replica),
    ...branches(replica.scope),
    ...tasks(replica.scope),
  });
  const one = random.pick(replicas);
  const [state, tips, written] = [stateOf(one), tipsOf(one), one.ops().length];
  for (const replica of replicas) {
    assert.deepEqual(stateOf(replica), state, "replicas with the same ops differ in their branches or tasks");
    assert.equal(replica.log.waitingCount(), 0, "an op still waits");
  }
  for (const name of tips.keys()) {
    for (const as of [undefined, random.pick(replicas).call.author]) checkContexts(one.scope.on(name), { as });
  }
  assert(!network.heal() && one.ops().length === written, "an idle replica wrote an op");

  for (const { store, log } of replicas) {
    store.transaction(() => {
      for (const tip of tips.values()) log.publish(tip);
    });
  }
  assert(!network.heal(), "replicas published different joins");
  for (const replica of replicas) {
    assert.deepEqual(replica.log.heads(), [...tips.values()], "syncing did not come to rest");
    for (const id of replica.ops()) assert.deepEqual(viewOf(replica, id), session.see(one, id), "points differ");
  }
  checkNothingLost(session, one, tips);
  checkShortcuts(one, random);
}

/** A message stays where it was said, unless an action that had seen it was meant to remove it, or deleted the branch. */
function checkNothingLost(
  { said, removers, ancestry, views }: Session,
  replica: Replica,
  tips: Map<string, OpId>,
): void {
  const live = branches(replica.scope).branches.map(({ name }) => name);
  const deletions = replica.ops().filter((id) => replica.log.history.point(id).kind === "branch.deleted");
  for (const [message, branch] of said) {
    const tip = tips.get(branch) ?? "";
    const isAmong = (ops: OpId[] = []): boolean => ops.some((op) => ancestry.saw(tip, op));
    if (isAmong(removers.get(message))) continue;
    assert(views.get(tip)?.chat.includes(message), `a message that nobody removed is gone\n${message} from ${branch}`);
    const knowing = deletions.filter((id) => views.get(id)?.chat.includes(message));
    assert(live.includes(branch) || isAmong(knowing), "a deletion took a message that it had not seen");
  }
}
