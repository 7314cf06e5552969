import { Option } from "commander";
import type { Definition, Family } from "../../command.ts";
import { listSessions } from "../../list-sessions.ts";
import { dim } from "../../terminal/text.ts";
import { sessionRows } from "../../views/sessions.ts";
import { bytes } from "../../views/words.ts";
import { definition as archive } from "./archive.ts";
import { definition as prune } from "./prune.ts";
import { definition as remove } from "./remove.ts";
import { definition as restore } from "./restore.ts";

export const definition: Definition<[], { here?: boolean; exact?: boolean }> & Family = {
  summary: "List sessions with their sizes; remove, archive or restore them",
  description:
    "Lists the home's sessions, most recently active first. The id that starts each line works with --session. " +
    "Each has two sizes: all that it needs, and its own part, which no other session needs. Measuring that takes " +
    "over a second goes on in the background, and meanwhile the last sizes are shown, marked with ~.",
  options: [
    new Option("--here", "only the sessions of this folder"),
    new Option("--exact", "wait until every size is up to date"),
  ],
  subcommands: { remove, archive, restore, prune },
  examples: [
    ["respool sessions --here", "find an earlier session in this folder"],
    ["respool --session 7be01d44 log", "then read it"],
    ["respool sessions remove 7be01d44", "or be rid of it"],
  ],
  async run(cli, _, { here, exact }) {
    const store = await cli.withClient((client, options) => client.storage({ exact }, options));
    const sessions = await listSessions(cli, here ? cli.cwd : undefined);
    await cli.warn(...store.warnings);
    const reply = { sessions, next: null };
    if (sessions.length === 0)
      return { reply, lines: [`No sessions ${here ? "here" : "yet"}. Start one with \`respool init\`.`] };
    const lines = sessionRows(sessions);
    // A program that reads the lines gets one for each session, and no other.
    if (cli.out.isTerminal) {
      const isBehind = sessions.some(({ size }) => size?.stale !== false);
      const waiting = isBehind ? " Some sizes are not up to date; --exact waits for them." : "";
      lines.push("", dim(`The store takes ${bytes(store.bytes)}.${waiting}`));
    }
    return { reply, lines, paged: true };
  },
};
