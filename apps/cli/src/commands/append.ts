import type { Role } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { indented } from "../terminal/layout.ts";
import { line } from "../terminal/text.ts";
import { textArgument } from "../text-argument.ts";
import { heldWarnings } from "../views/held.ts";
import { changedLines, withCaptured } from "../views/paths.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[text: string], { role: Role }> = {
  summary: "Add a message to the conversation",
  description:
    "Captures pending file changes, then appends a message. So each message pins the files as they then were.",
  arguments: { "<text>": "the message, or - to read it from standard input" },
  options: [new Option("--role <role>", "who speaks").choices(["user", "assistant", "system"]).makeOptionMandatory()],
  examples: [
    ['respool append --role user "Add a discount"', "record a prompt"],
    ["respool append --role assistant - < reply.md", "record a reply from a file"],
    ['respool append --role user -- "--force fails"', "text that starts with a dash"],
  ],
  async run(cli, [text], { role }) {
    const content = await textArgument(cli, text);
    const reply = await cli.withSession((session, options) => session.append({ role, content }, options));
    await cli.warn(...heldWarnings(reply.held), ...(reply.warnings ?? []));
    const heading = line`Appended ${role} message ${opId(reply.op)}${withCaptured(reply.changed)}`;
    return { reply, lines: [heading, ...indented(changedLines(reply.changed))] };
  },
};
