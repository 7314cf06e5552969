import { Option } from "commander";
import type { Definition } from "../command.ts";
import { wholeNumber } from "../option-values.ts";
import { counted } from "../views/words.ts";

export const definition: Definition<[], { since?: string; budget?: number }> = {
  summary: "Write what changed and why, for the next prompt",
  description:
    "Says what is in conflict, what was asked, what was tried and taken back, what others did and which files " +
    "changed, from the view of --author. It never exceeds its budget. `respool resume` gives one to the agent.",
  options: [
    new Option("--since <ref>", "only what is new since that point (default: the session's start)"),
    new Option("--budget <tokens>", "the most that it may take (default: 1000)").argParser(wholeNumber(1)),
  ],
  examples: [
    ["respool brief", "catch up on the session"],
    ["respool brief --since lunch --budget 300 --author pi", "what Pi has missed since a checkpoint"],
  ],
  async run(cli, _, query) {
    const reply = await cli.withSession((session, options) => session.brief(query, options));
    if (reply.omitted > 0) await cli.warn(`The budget left out ${counted(reply.omitted, "item")}.`);
    else if (reply.text === "") return { reply, lines: ["There is nothing new to tell."] };
    return { reply, lines: reply.text === "" ? [] : reply.text.split("\n") };
  },
};
