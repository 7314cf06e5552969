import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddWorktreeReply, connect, type SessionClient } from "@respool/client";
import { messageOf, systemCode, toRespoolError } from "@respool/model/errors";
import { toPaste } from "@respool/model/shell-line";
import { exitCodeOf, forwardSignals } from "../../child-process.ts";
import { CommandFailure, type Definition } from "../../command.ts";
import type { Invocation } from "../../invocation.ts";
import { isRefusal } from "../../moves/questions.ts";
import { holdLease } from "../../run/lease.ts";
import { dim, green, line, type Text } from "../../terminal/text.ts";
import { addedLine, fromOption } from "./add.ts";

type Worktree = Omit<AddWorktreeReply, "resumed" | "skipped">;

interface Ending {
  head: string;
  /** Whether the files differ from those that the command started with. */
  changed: boolean;
  removed: boolean;
  branchDeleted: boolean;
}

export const definition: Definition<[name: string, command: string[]], { from?: string }> = {
  summary: "Run a command in a worktree",
  description:
    "Makes the worktree, unless it exists, and runs the command there with this terminal. Its changes are credited to " +
    "<name>. If no file changed, a worktree that this made is removed, and so is its branch if nothing was recorded " +
    "on it.\n\nIt exits as the command does. With --json, the command's output goes to standard error.",
  arguments: { "<name>": "the worktree", "<command...>": "the program and its arguments, after --" },
  options: [fromOption()],
  examples: [
    ["respool worktree run fix-login -- claude", "give an agent a folder of its own"],
    ["respool worktree run old --from HEAD~4 -- make check", "try a command on earlier files"],
  ],
  async run(cli, [name, command], { from }) {
    const { worktrees } = await cli.withSession((session, options) => session.worktrees(options));
    const existing = from === undefined ? worktrees.find((worktree) => worktree.name === name) : undefined;
    const worktree =
      existing ?? (await cli.withSession((session, options) => session.addWorktree({ name, from }, options)));
    const added = "resumed" in worktree ? worktree : undefined;
    if (added && !cli.json) await cli.err.print([dim(addedLine(added))]);

    const { dir, session, branch } = worktree;
    const lease = await holdLease(cli.within(dir, session), name);
    const exitCode = await runIn(cli, worktree, command);
    try {
      // With no signal, since Ctrl-C on the command must not lose its work, and to whichever daemon runs by now.
      const client = await connect();
      const there = client.session(session, { cwd: dir, author: name });
      await lease.release(there);
      const ending = await finish(cli, there, client.session(session, { author: cli.author }), worktree, added);
      // Among several sessions, another may be the most recently active by the time of the review.
      const hasRivals = (await client.sessions({ cwd: cli.cwd, limit: 2 })).sessions.length > 1;
      if (!cli.json) await cli.err.print(endingLines(worktree, ending, hasRivals ? ["--session", session] : []));
      return { reply: { name, dir, session, branch, exitCode, ...ending }, exitCode };
    } catch (thrown) {
      const { code, message, hint } = toRespoolError(thrown);
      const kept = `The command exited with ${exitCode}, but its worktree, ${dir}, was not wound up. ${message}`;
      throw new CommandFailure({ code, message: kept, hint }, exitCode || 1);
    }
  },
};

/** A failure to start the command is an exit code too, as in a shell. */
async function runIn(cli: Invocation, { name, dir, session }: Worktree, command: string[]): Promise<number> {
  const [program = "", ...args] = command;
  const env = {
    ...process.env,
    PWD: dir,
    RESPOOL_AUTHOR: name,
    ...(process.env.RESPOOL_SESSION && { RESPOOL_SESSION: session }),
  };
  try {
    const child = spawn(program, args, { cwd: dir, env, stdio: ["inherit", cli.json ? 2 : "inherit", "inherit"] });
    await once(child, "spawn");
    forwardSignals(child);
    return await exitCodeOf(child);
  } catch (error) {
    const missing = systemCode(error) === "ENOENT" || program === "";
    await cli.warn(`${program}: ${missing ? "command not found" : `cannot run it: ${messageOf(error)}`}`);
    return missing ? 127 : 126;
  }
}

/** Removes a worktree that was `added` for the command, if that left its files as they were. */
async function finish(
  cli: Invocation,
  there: SessionClient,
  session: SessionClient,
  { name, branch, head: start }: Worktree,
  added: AddWorktreeReply | undefined,
): Promise<Ending> {
  // A lease that a restart ended has captured nothing.
  const { changed: pending } = await there.status();
  const head = pending.length > 0 ? (await there.checkpoint()).op : (await there.show("HEAD")).id;
  const changed = head !== start && (await there.diff({ from: start, to: head, stat: true })).files.length > 0;
  const kept = { head, changed, removed: false, branchDeleted: false };
  if (changed || !added) return kept;
  try {
    const removed = await session.removeWorktree(name);
    const isEmpty = !added.resumed && removed.branch === branch && removed.head === start;
    if (isEmpty) await session.deleteBranch(branch);
    return { head: removed.head, changed, removed: true, branchDeleted: isEmpty };
  } catch (error) {
    if (!isRefusal(error, ["UNCAPTURED_FILES", "WORKTREE_BUSY"])) throw error;
    await cli.warn(`${error.message} ${error.hint}`);
    return kept;
  }
}

function endingLines({ dir, branch }: Worktree, { changed, removed, branchDeleted }: Ending, flags: string[]): Text[] {
  if (changed) {
    const review = dim(`To see it, run ${toPaste("respool review", [branch], flags)}.`);
    return [line`The work is on ${green(branch)}, and in ${dir}.`, review];
  }
  if (!removed) return [`No captured file changed. The worktree stays in ${dir}.`];
  if (branchDeleted) return ["Nothing changed, so the worktree and its branch were removed."];
  return [line`No file changed, so the worktree was removed. What was recorded stays on ${green(branch)}.`];
}
