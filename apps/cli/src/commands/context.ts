import type { ContextQuery, NeutralMessage } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { wholeNumber } from "../option-values.ts";
import { secretsOption } from "../secrets-option.ts";
import { jsonText } from "../terminal/output.ts";
import { conversationLines } from "../views/message.ts";
import { statsLines } from "../views/stats.ts";

const FORMATS: NonNullable<ContextQuery["format"]>[] = [
  "neutral",
  "anthropic",
  "openai",
  "responses",
  "ai-sdk",
  "markdown",
];

type ContextOptions = Pick<ContextQuery, "as" | "format" | "last" | "secrets"> & { stats?: boolean };

export const definition: Definition<[ref?: string], ContextOptions> = {
  summary: "Print the conversation at a point, or where its tokens go",
  description:
    "Prints the conversation as it stood at a point, oldest message first. In a provider's format it is JSON that " +
    "is valid for that API: each tool result follows its call, and a call that has none is closed as interrupted.",
  arguments: { "[ref]": "the point (default: HEAD)" },
  options: [
    new Option("--as <author>", "as that agent should see it, with others' messages as attributed user text"),
    new Option("--format <format>", "print JSON in that format, or a Markdown document").choices(FORMATS),
    new Option("--last <count>", "only the newest messages").argParser(wholeNumber(0)),
    secretsOption(),
    new Option("--stats", "show where the tokens go, with ranges to compact").conflicts([
      "as",
      "format",
      "last",
      "secrets",
    ]),
  ],
  examples: [
    ["respool context", "read the conversation"],
    ["respool context tests-pass --format neutral", "as it stood at a checkpoint, as JSON"],
    ["respool context --as reviewer --format anthropic", "one agent's next request"],
    ["respool context --stats", "find what to compact"],
  ],
  async run(cli, [at], { stats, ...query }) {
    if (stats) {
      const reply = await cli.withSession((session, options) => session.stats({ at }, options));
      return { reply, lines: statsLines(reply, cli.out.width), paged: true };
    }
    const reply = await cli.withSession((session, options) =>
      session.context<NeutralMessage>({ at, ...query }, options),
    );
    if (cli.json) return { reply };
    if (!query.format) return { lines: conversationLines(reply.messages), paged: true };
    const text = query.format === "markdown" ? reply.text : jsonText(reply, true);
    return { lines: text ? text.replace(/\n$/, "").split(/\r?\n/) : [], paged: true };
  },
};
