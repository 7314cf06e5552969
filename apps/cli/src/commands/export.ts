import type { ExportQuery } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { escapedJson } from "../terminal/output.ts";
import { line } from "../terminal/text.ts";
import { bytes } from "../views/words.ts";
import { textOf, writeFileWhole } from "./export-output.ts";

const FORMATS: ExportQuery["format"][] = ["pi", "claude-code", "codex", "gemini", "opencode"];

interface Options extends Pick<ExportQuery, "format" | "secrets"> {
  output?: string;
  force?: boolean;
}

export const definition: Definition<[ref?: string], Options> = {
  summary: "Write a point as an agent's session file",
  description:
    "Writes the conversation at a point as a file that the agent can resume. For as long as it is as that agent " +
    "wrote it, the agent's own records are used, byte for byte. Secrets that this home replaced by placeholders are put back.",
  arguments: { "[ref]": "the point (default: HEAD)" },
  options: [
    new Option("--format <agent>", "whose file to write").choices(FORMATS).makeOptionMandatory(),
    new Option("-o, --output <file>", "write to this new file (default: standard output)"),
    new Option("-f, --force", "replace the file if there is one"),
    new Option("--no-secrets", "keep the placeholders, for a file that you will pass on"),
  ],
  examples: [
    ["respool export --format pi -o chat.jsonl", "then `pi --session chat.jsonl`"],
    ["respool export HEAD~4 --format codex", "print an earlier point as a rollout"],
  ],
  async run(cli, [at], { format, output, secrets, force = false }) {
    const pieces = await cli.withSession((session, options) => session.export({ at, format, secrets }, options));
    if (output !== undefined && output !== "-") {
      const file = cli.path(output);
      const size = await writeFileWhole(file, pieces, force);
      return { reply: { format, file, bytes: size }, lines: [line`Wrote ${bytes(size)} for ${format} to ${file}.`] };
    }
    let text = "";
    for await (const piece of textOf(pieces)) {
      if (cli.json) text += piece;
      else await cli.out.write(cli.out.isTerminal ? escapedJson(piece) : piece);
    }
    return { reply: { format, text } };
  },
};
