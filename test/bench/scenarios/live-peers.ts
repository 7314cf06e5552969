import { count } from "../../../scripts/lib/figures.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { startDaemons } from "../sync/daemons.ts";
import { Team } from "../sync/team.ts";

const PEERS = 5;
const OPS = 5000;
/** Rounds between two counts of the ops. */
const STRIDE = 25;

/**
 * Five daemons edit files together until their session is long. Then that session and a new one take turns on the
 * same daemons, so that neither a warm process nor a busy moment can pass for a difference between late and early.
 */
export const livePeers: Scenario = {
  name: "live-peers",
  runsOn: "no tree",
  extra: true,
  async run({ scratch, rounds = 21, notes }) {
    const daemons = await startDaemons(scratch, PEERS);
    const late = await Team.start(daemons);
    while ((await late.ops()) < OPS) for (let round = 0; round < STRIDE; round++) await late.round();
    const early = await Team.start(daemons);

    const teams = [
      { name: "Respool", team: late },
      { name: "Respool, in a new session", team: early },
    ];
    const plan = { warmUps: 2, rounds };
    const whole = await interleave(teams, plan, ({ team }) => team.round());
    const joins = await interleave(teams, plan, ({ team }) => team.join());
    for (const { team } of teams) await team.check();
    notes.add(
      `The long session ended with ${count(await late.ops())} ops, the new one with ${count(await early.ops())}.`,
    );
    await daemons.close();
    return [
      { work: `Join of ${PEERS} heads, after ${count(OPS)} ops`, samples: joins },
      { work: `${PEERS} edits to ${PEERS} folders, after ${count(OPS)} ops`, samples: whole },
    ];
  },
};
