import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { commitAll, git, read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { refusal } from "../support/refusal.ts";

const home = new TestHome(undefined, afterAll);

function repository(files: Record<string, string>) {
  const dir = home.folder(files);
  commitAll(dir);
  return dir;
}

/** A folder's snapshot, split into what belongs to git and what does not. */
function parts(dir: string) {
  const all = Object.entries(snapshot(dir));
  const isGit = ([path]: [string, string]) => path.split("/").includes(".git");
  return { git: all.filter(isGit).sort(), files: all.filter((entry) => !isGit(entry)).sort() };
}

test("a rewind across a commit restores the files, warns, and leaves .git byte for byte", async () => {
  const { dir, session, head } = await home.start({}, repository({ a: "1\n" }));
  const { files } = parts(dir);
  write(dir, { a: "1\n2\n" });
  git(dir, "add", "a");
  write(dir, { a: "1\n2\n3\n" });
  git(dir, "commit", "-m", "part");
  const before = parts(dir);

  const { warnings } = await session.rewind({ to: head });
  expect(parts(dir)).toEqual({ files, git: before.git });
  expect(warnings).toEqual([expect.stringContaining(git(dir, "rev-parse", "--short=8", "HEAD").trim())]);
});

test("files revert in a nested repository, one with no commits and a submodule, and no .git is touched", async () => {
  const dir = repository({ a: "1" });
  git(dir, "submodule", "add", repository({ d: "1" }), "module");
  write(dir, { "nested/b": "1", "fresh/c": "1" });
  commitAll(join(dir, "nested"));
  git(join(dir, "fresh"), "init");
  const { session, head } = await home.start({}, dir);
  const before = parts(dir);

  write(dir, { a: "2", "nested/b": "2", "fresh/c": null, "module/d": "2", "module/new": "2" });
  expect((await session.rewind({ to: head })).changed).toHaveLength(5);
  expect(parts(dir)).toEqual(before);
});

test("a rewind to before a clone removes its files and keeps its .git", async () => {
  const { dir, session, head } = await home.start();
  git(dir, "clone", repository({ a: "1" }), "clone");
  const before = parts(dir);
  await session.rewind({ to: head });
  expect(parts(dir)).toEqual({ files: [], git: before.git });
  await session.undo();
  expect(parts(dir)).toEqual(before);
});

test.each(["a repository", "a linked worktree", "a subfolder"])(
  "in %s, a rewind across a change of git branch stops with GIT_MOVED until confirmed",
  async (kind) => {
    const top = repository({ a: "1", "sub/a": "1" });
    const linked = home.folder();
    git(top, "worktree", "add", "-b", "linked", linked);
    const dir = kind === "a repository" ? top : kind === "a subfolder" ? join(top, "sub") : linked;
    const { session, head } = await home.start({}, dir);
    git(dir, "switch", "-c", "other");
    write(dir, { a: "2" });

    const error = await refusal({ dir, session }, "GIT_MOVED", () => session.rewind({ to: head }));
    expect(error.message).toContain("branch other");
    expect((await session.rewind({ to: head, others: "exact" })).warnings).toHaveLength(1);
    expect([read(dir, "a"), git(dir, "branch", "--show-current")]).toEqual(["1", "other\n"]);
  },
);

test("git's branch does not stop a rewind of the chat alone, or one made after switching back", async () => {
  const { dir, session } = await home.start({}, repository({ a: "1" }));
  const first = await say(session, "one");
  git(dir, "switch", "-c", "other");
  await say(session, "two");
  await session.rewind({ to: first, only: "chat" });
  expect(await chat(session)).toEqual(["one"]);
  git(dir, "switch", "main");
  git(dir, "pack-refs", "--all");
  expect((await session.rewind({ to: first })).warnings).toEqual([]);
});

test("the log notes git's branch and commit at the start, and whenever they change", async () => {
  const { dir, session } = await home.start({}, repository({ a: "1" }));
  const now = (branch: string | null) => ({ branch, commit: git(dir, "rev-parse", "HEAD").trim() });
  const expected = [now("main")];
  await say(session, "nothing moved");
  commitAll(dir);
  expected.unshift(now("main"));
  await say(session, "committed");
  git(dir, "switch", "--detach");
  expected.unshift(now(null));
  await say(session, "detached");
  expect((await session.log()).ops.flatMap((op) => op.git ?? [])).toEqual(expected);
});
