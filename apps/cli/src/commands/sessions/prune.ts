import type { PruneBody, PruneReply } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../../command.ts";
import { wholeNumber } from "../../option-values.ts";
import { misuse } from "../../usage.ts";
import { prunedLines } from "../../views/removal.ts";
import { confirmRemoval, YES } from "./confirm.ts";

export const definition: Definition<[], { maxAge?: number; maxSize?: string; dryRun?: boolean; yes?: boolean }> = {
  summary: "Remove sessions by age or size",
  description:
    "Applies the retention rules of config.json, or those given here. It spares sessions that have a labelled " +
    "checkpoint, are shared or in use, or are a folder's current one. It cannot be undone, so it asks first.",
  options: [
    new Option("--max-age <days>", "remove those that have been idle for longer").argParser(wholeNumber(1)),
    new Option("--max-size <size>", "remove the oldest while all together take more, such as 2GB"),
    new Option("--dry-run", "only show what would go, and what is spared"),
    YES(),
  ],
  examples: [
    ["respool sessions prune --max-age 30 --dry-run", "try a rule before you put it in config.json"],
    ["respool sessions prune --max-size 2GB", "remove the oldest sessions, once"],
  ],
  async run(cli, _, { maxAge: maxAgeDays, maxSize, dryRun, yes }) {
    const prune = (more: PruneBody): Promise<PruneReply> =>
      cli.withClient((client, options) => client.prune({ maxAgeDays, maxSize, ...more }, options));
    if (dryRun || !yes) await cli.withClient((client, options) => client.storage({}, options));
    const tried = await prune({ dryRun: dryRun || !yes });
    if (Object.keys(tried.rules).length === 0)
      throw misuse(
        "sessions prune",
        "No rule is set. Give --max-age or --max-size, or put `retention` in config.json.",
      );
    const lines = prunedLines(tried, dryRun || !yes);
    if (dryRun || yes || tried.removed.length === 0) return { reply: tried, lines };
    await confirmRemoval(cli, "sessions prune", tried.removed.length, lines);
    const reply = await prune({ only: tried.removed.map(({ id }) => id) });
    return { reply, lines: prunedLines(reply, false) };
  },
};
