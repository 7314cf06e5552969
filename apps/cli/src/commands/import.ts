import type { ImportBody } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { dim, line } from "../terminal/text.ts";
import { sessionName } from "../views/sessions.ts";
import { counted, number } from "../views/words.ts";

const FORMATS: ImportBody["format"][] = ["pi", "claude-code", "codex", "gemini", "opencode", "anthropic", "openai"];

export const definition: Definition<[file: string], Pick<ImportBody, "format">> = {
  summary: "Make a session of an agent's transcript",
  description:
    "Makes a new session in this folder from a transcript, with its branches, compactions and subagents. " +
    "The format is told from the content. Importing the file again adds only what is new. No file is changed.",
  arguments: { "<file>": "an agent's session file, or an array of API messages" },
  options: [new Option("--format <format>", "refuse a file of any other format").choices(FORMATS as string[])],
  examples: [
    ["respool import session.jsonl", "bring in an agent's conversation"],
    ["respool import request.json --format anthropic", "or the messages of an API request"],
  ],
  async run(cli, [file], { format }) {
    const body = { file: cli.path(file), dir: cli.cwd, format, author: cli.author };
    const reply = await cli.withClient((client, options) => client.import(body, options));
    await cli.warn(...reply.warnings);
    const session = sessionName(reply.session);
    if (!reply.created) {
      const news = reply.added > 0 ? counted(reply.added, "new message") : "no new messages";
      return { reply, lines: [line`Added ${news} to session ${session}.`] };
    }
    const others = reply.branches.length - 1;
    const rest =
      others > 0 ? `, and there ${others > 1 ? `are ${number(others)} more branches` : "is 1 more branch"}` : "";
    const lines = [
      line`Imported ${counted(reply.added, "message")} from ${reply.format} as session ${session} in ${reply.dir ?? cli.cwd}.`,
      ...(others > 0 || reply.messages !== reply.added
        ? [`The conversation on main has ${number(reply.messages)}${rest}.`]
        : []),
      dim("Read it with `respool context`. Hand it to an agent with `export`."),
    ];
    return { reply, lines };
  },
};
