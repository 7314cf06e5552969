import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stopDaemon } from "@respool/client";
import { count, timed } from "../../../scripts/lib/figures.ts";
import { PLAIN_GIT } from "../../../scripts/lib/git-environment.ts";
import { textOf } from "../../../scripts/lib/output.ts";
import { remove, type Scratch } from "../../../scripts/lib/scratch.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";
import { type Maker, respoolWorktrees } from "./worktree-respool.ts";

const WORKTREES = 10;

/**
 * Makes worktrees in turn with `git worktree add`, and weighs the store before and after, with the daemon stopped.
 * Nothing is deleted between turns: ext4 is slow to hand out inodes that were just freed.
 */
export const worktree: Scenario = {
  name: "worktree",
  runsOn: "every tree",
  extra: true,
  async run(bench) {
    const [{ dir } = assert.fail("No copy of the tree.")] = await bench.contenders();
    const [ours, places] = [await respoolWorktrees(bench.scratch, dir), bench.scratch.folder("worktrees")];
    const rounds = bench.rounds ?? WORKTREES;
    const makers = [ours, gitWorktrees(bench.scratch, dir)];
    const samples = await interleave(makers, { warmUps: 0, rounds }, async (maker, round) => {
      const [name, place] = [`w${round}`, join(places, `${maker.name}-${round}`)];
      await flushDisk(places);
      const { ms } = await timed(() => maker.add(name, place));
      await maker.check(place);
      return ms;
    });

    await stopDaemon(ours.home);
    const added = ours.weigh() - ours.sizeBefore;
    const share = ((100 * added) / ours.sizeBefore).toFixed(2);
    const sizes = `${count(Math.round(added / 1024))} KiB to a store of ${count(Math.round(ours.sizeBefore / 1024))} KiB`;
    bench.notes.add(`${rounds} worktrees, each with a first checkpoint, added ${sizes}: ${share}%.`);
    for (const folder of [places, ours.home]) remove(folder);
    return [{ work: "Make a worktree", samples }];
  },
};

/** A repository with the folder in one commit, packed as in a clone. */
function gitWorktrees(scratch: Scratch, dir: string): Maker {
  const env = { ...PLAIN_GIT, GIT_DIR: scratch.folder("git") };
  const git = (...args: string[]): string => textOf(["git", ...args], { cwd: dir, env });
  const inFolder = (...args: string[]): string => git("--work-tree", dir, ...args);
  git("init", "--bare");
  git("config", "gc.auto", "0");
  inFolder("add", "-A");
  inFolder("-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "All files");
  git("repack", "-adq");
  return {
    name: "git worktree add",
    add: async (name, place) => void git("worktree", "add", "-q", "-b", name, place),
    check: async (place) => assert.ok(readdirSync(place).length > 1, "Git checked nothing out."),
  };
}
