import { Option } from "commander";
import type { Definition } from "../command.ts";
import { indented } from "../terminal/layout.ts";
import { bold, joined, line } from "../terminal/text.ts";
import { heldWarnings } from "../views/held.ts";
import { changedLines, skippedWarnings, withCaptured } from "../views/paths.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[label?: string], { scan?: boolean }> = {
  summary: "Take a snapshot that you can go back to",
  description: "Captures pending file changes, then takes a snapshot. It needs no file change.",
  arguments: { "[label]": "a name that then works as a ref" },
  options: [new Option("--scan", "look at every file, whatever the watcher says")],
  examples: [
    ["respool checkpoint tests-pass", "later: respool rewind tests-pass"],
    ["respool checkpoint --scan", "also find writes that a watcher misses, as by mmap"],
  ],
  async run(cli, [label], { scan }) {
    const reply = await cli.withSession((session, options) => session.checkpoint({ label, scan }, options));
    await cli.warn(...skippedWarnings(reply.skipped), ...heldWarnings(reply.held), ...(reply.warnings ?? []));
    const name = joined([opId(reply.op), label && bold(label)], " ");
    const heading = line`Took checkpoint ${name}${withCaptured(reply.changed)}`;
    return { reply, lines: [heading, ...indented(changedLines(reply.changed))] };
  },
};
