import type { ContextQuery, NeutralMessage } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { jsonText } from "../terminal/output.ts";
import { conversationLines } from "../views/message.ts";

export const definition: Definition<[ref?: string], Pick<ContextQuery, "format">> = {
  summary: "Print the conversation at a point",
  description: "Prints the conversation as it stood at a point, oldest message first.",
  arguments: { "[ref]": "the point (default: HEAD)" },
  options: [new Option("--format <format>", "print JSON in that format").choices(["neutral"])],
  examples: [
    ["respool context", "read the conversation"],
    ["respool context tests-pass --format neutral", "as it stood at a checkpoint, as JSON"],
  ],
  async run(cli, [at], { format }) {
    const reply = await cli.withSession((session, options) => session.context<NeutralMessage>({ at, format }, options));
    const lines = format ? jsonText(reply, true).split("\n") : conversationLines(reply.messages);
    return { reply, lines, paged: true };
  },
};
