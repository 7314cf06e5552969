import type { RemoveWorktreeReply } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../../command.ts";
import type { Invocation } from "../../invocation.ts";
import { isRefusal } from "../../moves/questions.ts";
import { bold, green, line } from "../../terminal/text.ts";
import { opId } from "../../views/words.ts";

export const definition: Definition<[name: string], { force?: boolean }> = {
  summary: "Capture a worktree, and delete its folder",
  description:
    "Captures the worktree, so that all its work is on its branch, and deletes its folder. The branch stays. If " +
    "ignored or skipped files would be deleted, it asks first, or with no terminal refuses.",
  arguments: { "<name>": "the worktree, or its branch" },
  options: [new Option("-f, --force", "also delete ignored and skipped files")],
  examples: [
    ["respool worktree remove docs", "delete its folder, and keep its branch"],
    ["respool worktree remove docs --force", "delete its node_modules too"],
  ],
  async run(cli, [name], { force }) {
    const reply = await removeAsking(cli, name, force);
    const { branch, head } = reply;
    return {
      reply,
      lines: [line`Removed worktree ${bold(reply.name)}. Its work is on ${green(branch)}, at ${opId(head)}.`],
    };
  },
};

/** Removes a worktree. If that would delete what is not stored, a person is told what and asked. */
export async function removeAsking(cli: Invocation, name: string, force?: boolean): Promise<RemoveWorktreeReply> {
  try {
    const reply = await cli.withSession((session, options) => session.removeWorktree(name, { force }, options));
    if (reply.left) await cli.warn(`${reply.dir} is still there: something in it changed, or could not be deleted.`);
    return reply;
  } catch (error) {
    if (!cli.interactive || !isRefusal(error, ["UNCAPTURED_FILES"])) throw error;
    await cli.warn(error.message);
    await (await import("../../terminal/prompts.ts")).requireYes(cli, "Delete them for good?");
    return removeAsking(cli, name, true);
  }
}
