import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { PLAIN_GIT } from "../../scripts/lib/git-environment.ts";
import { textOf } from "../../scripts/lib/output.ts";
import { differences, list } from "../replay/listing.ts";
import { failure } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { inTurns } from "./turns.ts";

const home = new TestHome(undefined, afterAll);

function gitIn(cwd: string) {
  return (...args: string[]) =>
    textOf(["git", "-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd, env: PLAIN_GIT });
}

function repository(files: Record<string, string>, ...flags: string[]) {
  const dir = home.folder(files);
  const git = gitIn(dir);
  git("init", "-b", "main", ...flags);
  if (Object.keys(files).length > 0) for (const step of ["add -f .", "commit -m base"]) git(...step.split(" "));
  const subjects = (branch: string) => git("log", "--reverse", "--format=%s", branch).split("\n");
  return { dir, git, subjects };
}

test.each(["sha1", "sha256"])("commits each turn in a %s repository, and touches nothing else", async (format) => {
  const files = { clean: "c", dirty: "1", gone: "g", "was/folder": "f", later: "l" };
  const { dir, git, subjects } = repository(files, `--object-format=${format}`);
  write(dir, { dirty: "2", gone: null, untracked: "u" });
  const { session, as, turn } = await inTurns(home, {}, dir);
  const hostile = "Add\0 it\n\ndone\ncommit refs/heads/main\ndata 0\n";
  const first = await turn(hostile, { 'é "q"\\\nD clean': "odd", later: "L" }, as("eve> 1 +0000 <x"));
  await turn("Only talk", {});
  await session.rewind({ to: await turn("Mistake", { mistake: "m" }), before: true });
  await turn("Reshape", () => {
    rmSync(join(dir, "was"), { recursive: true });
    write(dir, { was: "file" });
    chmodSync(join(dir, "dirty"), 0o755);
    symlinkSync("clean", join(dir, "link"));
    mkdirSync(join(dir, "empty"));
  });

  const before = list(dir);
  const reply = await session.gitExport({ name: "out" });
  const touched = differences(list(dir), before).map(({ path }) => path);
  expect(touched.filter((path) => !/^\.git\/(objects\/|(logs\/)?refs\/heads\/out$)/.test(path))).toEqual([]);
  expect(subjects("out")).toEqual(["base", expect.stringContaining("uncommitted"), "Add it", "Reshape"]);
  expect(git("show", "--format=", "--name-status", "out~2")).toBe("M\tdirty\nD\tgone\nA\tuntracked");
  expect(git("log", "-1", "--format=%an%n%B", "out~1")).toMatch(
    new RegExp(`^eve 1 \\+0000 x\\nAdd it\\n\\ndone\\ncommit refs.*Respool-Prompt: ${first}$`, "s"),
  );
  expect(reply).toMatchObject({ base: git("rev-parse", "main"), commit: git("rev-parse", "out"), warnings: [] });
  expect(git("fsck", "--strict")).toBe("");

  const squashed = await home.json(["git-export", "--branch", "one", "--squash"], { cwd: dir });
  expect(squashed.commits).toHaveLength(2);
  expect(git("log", "-1", "--format=%B", "one")).toMatch(/^Add it.*Reshape/s);
  git("add", "-A");
  expect(git("rev-parse", "out^{tree}", "one^{tree}").split("\n")).toEqual(Array(2).fill(git("write-tree")));
});

test("gives merged, interleaved and reverted work its own commits", async () => {
  const { dir, git, subjects } = repository({ f: "1\n2\n3\n4\n5\n" });
  const { session, as, edit, read } = await inTurns(home, {}, dir);
  await session.branch({ name: "side" });
  const ours = await edit("ours", "f", "1", "a");
  write(dir, { hand: "h" });
  await session.release((await session.lease()).lease);
  await session.patch({ files: { more: { text: "m" } } });
  await session.switch({ to: "side" });
  await edit("theirs", "f", "5", "e", as("bob"));
  await session.switch({ to: "main" });
  await session.merge({ from: "side" });
  await session.revert({ range: ours });
  await session.gitExport({ name: "out" });
  expect(subjects("main..out").join("|")).toMatch(/^ours\|theirs\|Keep changes made outside[^|]*\|Revert[^|]*$/);
  expect([git("show", "out~2:f"), `${git("show", "out:f")}\n`]).toEqual(["a\n2\n3\n4\ne", read("f")]);
});

test("exports a Respool worktree's branch to the repository where the session began", async () => {
  const { dir, git } = repository({ f: "1" });
  const { client, id, session } = await inTurns(home, {}, dir);
  const { dir: checkout } = await session.addWorktree({ name: "w" });
  write(checkout, { f: "2" });
  expect(await client.session(id, { checkout }).gitExport({ name: "out" })).toMatchObject({ dir });
  expect([git("show", "out:f"), git("status", "--short")]).toEqual(["2", ""]);
});

test("in a subfolder of a git worktree, keeps the rest, submodules and what is not captured", async () => {
  const { git } = repository({ top: "t", "app/a": "1", "app/secret": "s", "app/.respoolignore": "secret\n" });
  git("update-index", "--add", "--cacheinfo", `160000,${git("rev-parse", "HEAD")},app/sub`);
  git("commit", "-m", "submodule");
  const linked = home.folder();
  git("worktree", "add", "-b", "linked", linked);
  const { session, turn } = await inTurns(home, {}, join(linked, "app"));
  await turn("Edit", { a: "2", "sub/inner": "i" });
  const { warnings, commits } = await session.gitExport({ name: "out" });
  expect([commits.length, git("diff", "--name-status", "main", "out")]).toEqual([1, "M\tapp/a"]);
  expect(warnings).toEqual([expect.stringContaining("secret"), expect.stringContaining("sub/inner")]);
  git("fsck", "--strict");
});

test("starts a root commit where there was none, and refuses what it cannot do", async () => {
  const { dir, git, subjects } = repository({});
  const { session, turn } = await inTurns(home, {}, dir);
  const code = async (name: string, from = session) => (await failure(from.gitExport({ name }))).code;
  expect(await code("out")).toBe("BAD_REQUEST");
  await turn("Begin", { a: "1" });
  expect(await session.gitExport({ name: "out" })).toMatchObject({ base: null });
  expect(subjects("out")).toEqual(["Begin"]);
  for (const name of ["out", "out/x", "main"]) expect(await code(name)).toBe("BRANCH_EXISTS");
  for (const name of ["-d", "a..b", "HEAD", "a b"]) expect(await code(name)).toBe("BAD_REQUEST");
  expect(git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/out");
  expect(await code("out", (await inTurns(home)).session)).toBe("NO_REPOSITORY");
});
