import { Option } from "commander";
import type { Definition } from "../command.ts";
import { bold, line, red } from "../terminal/text.ts";
import { hintLine } from "../views/notices.ts";
import { sessionName } from "../views/sessions.ts";
import { bytes, counted } from "../views/words.ts";

const SHOWN_PROBLEMS = 10;

export const definition: Definition<[], { full?: boolean }> = {
  summary: "Repack the store, and give unused space back",
  description:
    "Stores versions as deltas, drops the objects that no session reaches, and gives the space back. " +
    "If config.json has `retention` rules, it first removes the sessions that they name. " +
    "Other work goes on meanwhile, and Ctrl-C loses nothing. It exits 1 if it meets damage.",
  options: [new Option("--full", "also repack what an earlier gc packed")],
  examples: [
    ["respool gc", "repack what is new"],
    ["respool gc --full", "take longer, for the smallest store"],
  ],
  async run(cli, _, { full }) {
    const reply = await cli.withClient((client, options) => client.gc({ full }, options));
    const { bytesBefore, bytesAfter, repacked, dropped, problems } = reply;
    await cli.warn(...(reply.warnings ?? []));
    const lines = [
      ...reply.removed.map(
        ({ id, name, rule }) => line`Retention removed session ${sessionName(id, name)}, by ${rule}.`,
      ),
      ...problems.slice(0, SHOWN_PROBLEMS).map((problem) => line`${bold(red("problem:"))} ${problem}`),
      ...(problems.length > 0 ? [hintLine("Whatever might be needed was kept. Run `respool verify --repair`.")] : []),
      line`Repacked ${counted(repacked, "object")} and dropped ${dropped}. The store went from ${bytes(bytesBefore)} to ${bytes(bytesAfter)}.`,
    ];
    return { reply, lines, exitCode: problems.length > 0 ? 1 : 0 };
  },
};
