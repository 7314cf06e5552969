import type { RemovedSession, RemoveSessionQuery } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../../command.ts";
import { removalPreview, removedLines } from "../../views/removal.ts";
import { confirmRemoval, YES } from "./confirm.ts";

/** How many ids fit in a URL. */
const MOST_NAMED = 500;

export const definition: Definition<[ids: string[]], { yes?: boolean; force?: boolean; dryRun?: boolean }> = {
  summary: "Remove sessions for good",
  description:
    "Removes sessions from this home. It cannot be undone, so it asks first. No file in a checkout is touched. A " +
    "folder that loses its last session is no longer recorded. `respool gc` then gives the space back.",
  arguments: { "<id...>": "sessions, by their ids or the start of them" },
  options: [
    YES(),
    new Option("-f, --force", "even one that is shared, is recording an agent, or has worktrees"),
    new Option("--dry-run", "only show what would go"),
  ],
  examples: [
    ["respool sessions remove 7be01d44", "show it, ask, and remove it"],
    ["respool sessions remove 7be01d44 c02f9a1e --yes", "two, from a script"],
  ],
  async run(cli, [ids], { yes, force, dryRun }) {
    const removeOne = (id: string, query: RemoveSessionQuery = {}): Promise<RemovedSession> =>
      cli.withClient((client, options) => client.removeSession(id, { force, ...query }, options));
    if (dryRun || (!yes && cli.interactive)) await cli.withClient((client, options) => client.storage({}, options));
    // All are tried first, so that one wrong id removes none.
    const tried = new Map<string, RemovedSession>();
    for (const id of ids) {
      const after = [...tried.keys()].slice(-MOST_NAMED).join(",") || undefined;
      const session = await removeOne(id, { dryRun: true, after });
      if (!tried.has(session.id)) tried.set(session.id, session);
    }
    const preview = removalPreview([...tried.values()]);
    if (dryRun) return { reply: { removed: [...tried.values()] }, lines: preview };
    if (!yes) await confirmRemoval(cli, "sessions remove", tried.size, preview);

    const removed: RemovedSession[] = [];
    try {
      for (const id of tried.keys()) removed.push(await removeOne(id));
    } catch (error) {
      await cli.err.print(removedLines(removed));
      throw error;
    }
    return { reply: { removed }, lines: removedLines(removed) };
  },
};
