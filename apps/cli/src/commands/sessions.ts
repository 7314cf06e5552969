import { Option } from "commander";
import type { Definition } from "../command.ts";
import { listSessions } from "../list-sessions.ts";
import { table } from "../terminal/layout.ts";
import { dim } from "../terminal/text.ts";
import { sessionCells } from "../views/sessions.ts";

export const definition: Definition<[], { here?: boolean }> = {
  summary: "List sessions",
  description:
    "Lists the home's sessions, most recently active first. The id that starts each line works with --session.",
  options: [new Option("--here", "only the sessions of this folder")],
  examples: [
    ["respool sessions --here", "find an earlier session in this folder"],
    ["respool --session 7be01d44 log", "then read it"],
  ],
  async run(cli, _, { here }) {
    const sessions = await listSessions(cli, here ? cli.cwd : undefined);
    const rows = sessions.map((session) => [
      ...sessionCells(session),
      session.checkouts.map(({ dir }) => dir).join(", ") || dim("no checkout"),
    ]);
    const lines =
      rows.length > 0 ? table(rows) : [`No sessions ${here ? "here" : "yet"}. Start one with \`respool init\`.`];
    return { reply: { sessions, next: null }, lines, paged: true };
  },
};
