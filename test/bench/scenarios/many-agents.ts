import { timed } from "../../../scripts/lib/figures.ts";
import { interleave } from "../interleave.ts";
import { nth } from "../nth.ts";
import type { Scenario } from "../scenario.ts";
import { BARE_NOTE, barePair } from "../sync/bare-pair.ts";
import { checkMessages } from "../sync/check.ts";
import { respoolPair } from "../sync/daemons.ts";
import { messageTexts } from "../sync/messages.ts";
import { appendAll, listenTo, type Pair } from "../sync/pair.ts";

const AGENTS = 16;
const MESSAGES_EACH = 50;

/** Agents append at once, half on each side, each waiting for its own replies. The clock runs until both sides hold all. */
export const manyAgents: Scenario = {
  name: "many-agents",
  runsOn: "no tree",
  extra: true,
  async run({ scratch, rounds = 3, notes }) {
    const contenders = [
      { name: "Respool", open: (): Promise<Pair> => respoolPair(scratch) },
      { name: "automerge-repo", open: barePair },
    ];
    const samples = await interleave(contenders, { warmUps: 0, rounds }, async ({ open }) => {
      const pair = await open();
      const ms = await appendAtOnce(pair);
      await pair.close();
      return ms;
    });
    notes.add(BARE_NOTE);
    return [{ work: `${AGENTS} agents, ${MESSAGES_EACH} messages each`, samples }];
  },
};

async function appendAtOnce(pair: Pair): Promise<number> {
  const { sides } = pair;
  const authors = Array.from({ length: AGENTS }, (_, at) => `agent-${at + 1}`);
  const sent = new Map(authors.map((author) => [author, messageTexts(author, MESSAGES_EACH)]));
  const listening = new AbortController();
  const arrivals = await Promise.all(sides.map((side) => listenTo(side, listening.signal)));
  const { ms } = await timed(() =>
    Promise.all([
      ...arrivals.map((arrival) => arrival(AGENTS * MESSAGES_EACH)),
      ...[...sent].map(([author, texts], at) => appendAll(nth(sides, at), author, texts)),
    ]),
  );
  listening.abort();
  await checkMessages(pair, sent);
  return ms;
}
