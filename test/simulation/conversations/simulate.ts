import assert from "node:assert/strict";
import { RespoolError, UNDO_STACK_KINDS } from "@respool/model";
import { Random } from "../../support/random.ts";
import type { Author } from "../author.ts";
import type { Machines } from "../machines.ts";
import { firstOp, type Replica } from "../replica.ts";
import { scaledChoices, skewedReplicas, stepClock } from "../set-up.ts";
import type { Tally } from "../simulate.ts";
import { checkAtRest } from "./at-rest.ts";
import { BRANCHING, branch } from "./branching.ts";
import { REWRITING } from "./rewriting.ts";
import { Session } from "./session.ts";
import { type Action, Turn } from "./turn.ts";
import { edit, say, WORK } from "./work.ts";

const ACTIONS = { ...WORK, ...BRANCHING, ...REWRITING };

/** Runs one seed of branching and rewriting, and throws if a promise is broken. `trace` is told of each action and op. */
export async function simulateConversations(
  machines: Machines,
  seed: number,
  tally: Tally,
  trace: (line: string) => void = () => {},
): Promise<void> {
  const random = new Random(seed);
  const first = firstOp(`conversations ${seed}`);
  const replicas = await skewedReplicas(machines, random, first);
  const session = new Session(random, replicas, first.id, trace);

  for (const action of [edit, say, say, branch]) await action(new Turn(session, session.authors[0] as Author));
  if (random.chance(90)) session.network.heal();

  const choices = scaledChoices(random, ACTIONS);
  for (let steps = 30 + random.int(70); steps > 0 && choices.length > 0; steps--) {
    const author = random.pick(session.authors);
    const regret = random.chance(15) ? regretOf(author) : undefined;
    if (regret) session.network.deliver(author);
    const name = regret?.step ?? random.pick(choices);
    stepClock(random, author.replica);
    const turn = new Turn(session, author, regret?.branch);
    trace(`${turn.call.author} on ${turn.scope.branch}: ${name}`);
    await attempt(ACTIONS[name] as Action, turn);
  }
  checkAtRest(session);

  const { history } = (replicas[0] as Replica).log;
  for (const id of replicas[0]?.ops() ?? []) {
    const { kind, body } = history.reading(id);
    const names = "inverts" in body ? [kind, `${kind} of ${history.point(body.inverts).kind}`] : [kind];
    for (const name of names) tally.set(name, (tally.get(name) ?? 0) + 1);
  }
}

/** How to invert an author's latest action. Left to chance, few authors would be on its branch when they undo. */
function regretOf({ replica }: Author): { step: "undo" | "redo"; branch: string } | undefined {
  const points = [...replica.log.index.ofKinds(UNDO_STACK_KINDS)].map((id) => replica.log.history.point(id));
  const last = points.find(({ author }) => author === replica.call.author);
  return last && { step: last.kind === "session.undone" ? "redo" : "undo", branch: last.branch };
}

async function attempt({ run, refusals = [] }: Action, turn: Turn): Promise<void> {
  const { replica } = turn.author;
  const held = replica.ops().length;
  try {
    await run(turn);
  } catch (error) {
    if (!(error instanceof RespoolError && refusals.includes(error.code))) throw error;
    assert.equal(replica.ops().length, held, "a refused action wrote an op");
  }
}
