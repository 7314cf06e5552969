import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { count, timed } from "../../../scripts/lib/figures.ts";
import type { Scratch } from "../../../scripts/lib/scratch.ts";
import { nth } from "../nth.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";
import { BARE_NOTE, barePair } from "../sync/bare-pair.ts";
import { checkMessages } from "../sync/check.ts";
import { type Member, respoolPair } from "../sync/daemons.ts";
import { idOf, messageTexts, opText } from "../sync/messages.ts";
import { appendAll } from "../sync/pair.ts";

const OPS = 5000;
const SEGMENT = 1000;
/** Time for a daemon to fold its journal into Automerge, and for automerge-repo's timers to run out. */
const REST = 1500;

const NOTE =
  "Offline ops are messages, and automerge-repo gets the very texts that the daemons wrote, pushed before the clock " +
  `starts: in one change to the shared document, or in one change to each new document of ${count(SEGMENT)}. Its ` +
  "clock runs from reconnecting until both sides' documents hold every text. Respool's runs for one `sync`, which " +
  "returns once both daemons have stored, folded and joined them.";

/** What each side's author says. */
type Sent = Map<string, string[]>;

/** Two peers append apart, and then meet. Respool goes first in each round, since it writes the ops. */
export const offline: Scenario = {
  name: "offline",
  runsOn: "no tree",
  extra: true,
  async run({ scratch, rounds = 3, notes }) {
    const names = ["Respool", "automerge-repo, one document", "automerge-repo, segments"];
    const samples = names.map((name) => ({ name, values: [] as number[] }));
    for (let round = 0; round < rounds; round++) {
      const { ms, sent, ops } = await daemonsMeet(scratch);
      const times = [ms, await bareMeet(sent, ops, false), await bareMeet(sent, ops, true)];
      for (const [at, time] of times.entries()) nth(samples, at).values.push(time);
    }
    notes.add(BARE_NOTE).add(NOTE);
    return [{ work: `Two peers, ${count(OPS)} offline ops each`, samples }];
  },
};

async function daemonsMeet(scratch: Scratch): Promise<{ ms: number; sent: Sent; ops: string[][] }> {
  const pair = await respoolPair(scratch);
  const [host, guest] = pair.members;
  const sent: Sent = new Map(pair.members.map(({ author }) => [author, messageTexts(author, OPS)]));
  await guest.session.sync({ pause: true });
  const ops = await Promise.all(pair.members.map((member) => writeOps(member, sent.get(member.author) ?? [])));
  await Promise.all([setTimeout(REST), flushDisk(scratch.root)]);

  const { value, ms } = await timed(() => guest.session.sync());
  assert.equal((await host.session.status()).head, value.head, "The daemons are at different points.");
  await checkMessages(pair, sent);
  await pair.close();
  return { ms, sent, ops };
}

/** Appends messages, and gives the texts of their ops. An id is its text's hash, which proves each. */
async function writeOps({ session, author }: Member, texts: string[]): Promise<string[]> {
  await appendAll(session, author, texts);
  const { ops } = await session.log({ limit: texts.length });
  return ops.toReversed().map((op, at) => {
    const text = opText(op, nth(texts, at));
    assert.equal(idOf(text), op.id, "A daemon wrote another text than automerge-repo would get.");
    return text;
  });
}

async function bareMeet(sent: Sent, ops: string[][], inSegments: boolean): Promise<number> {
  const pair = await barePair();
  const processes = [pair.server, pair.client];
  await pair.client.order({ do: "disconnect" });
  const batch = inSegments ? SEGMENT : OPS;
  await Promise.all(
    processes.map(async ({ order }, side) => {
      for (let at = 0; at < OPS; at += batch) {
        await order({ do: inSegments ? "pushSegment" : "push", texts: nth(ops, side).slice(at, at + batch) });
      }
    }),
  );
  await setTimeout(REST);

  const { ms } = await timed(async () => {
    await pair.client.order({ do: "connect" });
    await Promise.all(processes.map(({ order }) => order({ do: "hold", count: 2 * OPS })));
  });
  await checkMessages(pair, sent);
  await pair.close();
  return ms;
}
