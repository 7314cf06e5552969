import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PLAIN_GIT } from "../../scripts/lib/git-environment.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

const TURNS = 200;
const PLANTED = 137;
const BUG = "total = -1\n";

test("three agents in worktrees are discarded, guarded and approved, and a bug of theirs is found, reverted and exported", async () => {
  const home = new TestHome();
  const dir = home.folder({ "app.txt": "start\n", "syntax.txt": "sound\n" });
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args: string[]) => execFileSync("git", [...identity, ...args], { cwd: dir, env: PLAIN_GIT });
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "Start"],
  ])
    git(...args);
  const { client, id, head: start } = await home.start({}, dir);
  const respool = (...args: string[]) => home.json(["--author", "owner", ...args], { cwd: dir });
  const read = (path: string, folder = dir) => readFileSync(join(folder, path), "utf8");

  await respool("protect", "main");
  await respool("guard", "add", "syntax", "--", "grep", "sound", "syntax.txt");
  const agent = async (name: string) => {
    const { dir: folder } = await respool("worktree", "add", name);
    const session = client.session(id, { checkout: folder, author: name });
    const turn = async (prompt: string, files: Record<string, string>) => {
      const { op } = await session.append({ role: "user", content: prompt });
      write(folder, files);
      await session.append({ role: "assistant", content: "Done" });
      return op;
    };
    return { folder, session, turn };
  };
  const [rash, sloppy, steady] = [await agent("rash"), await agent("sloppy"), await agent("steady")];

  // One is discarded.
  await rash.turn("Rewrite it all", { "app.txt": "rewritten\n" });
  expect(await respool("review", "agent/rash")).toMatchObject({ diff: expect.stringContaining("+rewritten") });
  await respool("discard", "agent/rash");
  expect([existsSync(rash.folder), read("app.txt")]).toEqual([false, "start\n"]);

  // One fails a guard, hears of it, and mends it.
  await sloppy.turn("Tidy the syntax", { "syntax.txt": "broken\n" });
  expect(await respool("merge", "agent/sloppy")).toMatchObject({ error: { code: "GUARD_FAILED" } });
  expect(JSON.stringify((await sloppy.session.context({ last: 1 })).messages)).toMatch(/syntax.*blocked the merge/s);
  expect(read("syntax.txt")).toBe("sound\n");
  await sloppy.turn("Mend it", { "syntax.txt": "sound and tidy\n" });
  await respool("approve", "agent/sloppy");
  expect(await respool("merge", "agent/sloppy", "--squash")).toMatchObject({ conflicts: [] });

  // One works for long, and is approved and merged.
  const prompts: string[] = [];
  const lines = Array.from({ length: TURNS }, (_, turn) => (turn === PLANTED ? BUG : `feature ${turn}\n`));
  for (const turn of lines.keys())
    prompts.push(
      await steady.turn(`Add feature ${turn}`, { "app.txt": `start\n${lines.slice(0, turn + 1).join("")}` }),
    );
  expect(await respool("merge", "agent/steady")).toMatchObject({ error: { code: "NOT_APPROVED" } });
  await expect(steady.session.approve({ source: "agent/steady" })).rejects.toMatchObject({ code: "OWN_WORK" });
  await respool("approve", "agent/steady");
  expect(await respool("merge", "agent/steady")).toMatchObject({ conflicts: [] });
  expect(read("app.txt")).toContain(BUG);

  const runs = join(home.root, "runs");
  const check = `echo run >> "$0"; ! grep -q 'total = -1' app.txt`;
  const found = await respool("bisect", "--good", start, "--bad", "HEAD", "--", "sh", "-c", check, runs);
  expect(found.prompt).toBe(prompts[PLANTED]);
  expect(readFileSync(runs, "utf8").trim().split("\n").length).toBeLessThanOrEqual(10);

  const blamed = (await respool("blame", "app.txt")).lines[PLANTED + 1];
  expect(blamed).toMatchObject({ line: PLANTED + 2, op: found.op, author: "steady", prompt: prompts[PLANTED] });

  expect(await respool("revert", found.prompt)).toMatchObject({ conflicts: [] });
  const kept = `start\n${lines.filter((line) => line !== BUG).join("")}`;
  expect([read("app.txt"), read("syntax.txt")]).toEqual([kept, "sound and tidy\n"]);

  const state = () => [git("rev-parse", "HEAD"), readFileSync(join(dir, ".git/index")), read("app.txt")];
  const before = state();
  expect(await respool("git-export", "--branch", "agents")).not.toHaveProperty("error");
  expect(state()).toEqual(before);
  git("fsck", "--strict");
  const [exported, point] = [join(home.root, "exported"), join(home.root, "point")];
  mkdirSync(exported);
  execFileSync("tar", ["-x", "-C", exported], { input: git("archive", "agents") });
  await respool("materialize", "HEAD", point);
  const filesIn = (folder: string) => readdirSync(folder).map((name) => [name, read(name, folder)]);
  expect(filesIn(exported)).toEqual(filesIn(point));
  expect(git("show", "agents:app.txt").toString()).toBe(kept);
  expect(git("log", "--format=%s", "agents").toString()).toContain(`Add feature ${PLANTED}`);
}, 120_000);
