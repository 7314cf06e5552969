import { Option } from "commander";
import type { Definition } from "../command.ts";
import { secretsOption } from "../secrets-option.ts";
import { line } from "../terminal/text.ts";
import { skippedWarnings } from "../views/paths.ts";
import { counted, opId } from "../views/words.ts";

export const definition: Definition<[ref: string, dir: string], { context?: string; secrets?: boolean }> = {
  summary: "Write a point's files into another folder",
  description: "Writes a point's files into a new or empty folder. The session and its checkout stay as they are.",
  arguments: { "<ref>": "the point", "<dir>": "a new or empty folder" },
  options: [new Option("--context <file>", "also write the conversation to this new file, as JSON"), secretsOption()],
  examples: [
    ["respool materialize tests-pass ../old", "look at old files beside the new"],
    ["respool materialize HEAD ../copy --context ../chat.json", "copy files and chat"],
  ],
  async run(cli, [at, dir], { context, secrets }) {
    const body = { at, dir: cli.path(dir), context: context === undefined ? undefined : cli.path(context), secrets };
    const reply = await cli.withSession((session, options) => session.materialize(body, options));
    await cli.warn(...skippedWarnings(reply.skipped));
    const chat = reply.context === null ? "" : `, and the conversation to ${reply.context}`;
    return { reply, lines: [line`Wrote ${counted(reply.files, "file")} of ${opId(reply.op)} to ${reply.dir}${chat}.`] };
  },
};
