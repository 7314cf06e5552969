import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { paths } from "../support/chat.ts";
import { commitAll, git, shell, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";

const home = new TestHome(undefined, afterAll);
const empty = (...names: string[]) => Object.fromEntries(names.map((name) => [name, ""]));

/** Starts a session in `dir`, and gives a function that captures and lists the files that are not rules. */
async function recorder(dir: string) {
  const { session } = await home.start({}, dir);
  return async () => {
    await session.checkpoint();
    return (await paths(session)).filter((path) => !path.endsWith("ignore"));
  };
}

test("nested .gitignore files and negations apply without a repository", async () => {
  const captured = await recorder(
    home.folder({
      ".gitignore": "*.log\n/top\nbuild/\n!build/kept\n",
      "sub/.gitignore": "!keep.log\n*.tmp\n!build/\n",
      ...empty("a.log", "a.tmp", "top", "build/kept", "sub/top", "sub/keep.log", "sub/b.log", "sub/b.tmp"),
      ...empty("sub/build/x", "sub/build/x.log"),
    }),
  );
  expect(await captured()).toEqual(["a.tmp", "sub/build/x", "sub/keep.log", "sub/top"]);
});

test("a .gitignore that is a symlink is not followed, as in git", async () => {
  const dir = home.folder({ rules: "a", a: "" });
  shell(dir, "ln -s rules .gitignore");
  expect(await (await recorder(dir))()).toEqual(["a", "rules"]);
});

test("info/exclude and the global excludes apply, and a change to them is noticed", async () => {
  const user = home.env.HOME;
  onTestFinished(() => write(user, { ".config": null, ".gitconfig": null }));
  const dir = home.folder({ ".gitignore": "!wanted.local", ...empty("a.local", "wanted.local", "b.global") });
  git(dir, "init");
  write(dir, { ".git/info/exclude": "*.local" });
  write(user, { ".config/git/ignore": "*.global" });
  const captured = await recorder(dir);
  expect(await captured()).toEqual(["wanted.local"]);

  write(dir, { ".git/info/exclude": "" });
  expect(await captured()).toEqual(["a.local", "wanted.local"]);
  write(user, { ".gitconfig": "[core]\n\texcludesFile = ~/mine\n", mine: "*.mine" });
  write(dir, empty("c.mine"));
  expect(await captured()).toEqual(["a.local", "b.global", "wanted.local"]);
});

test("a checkout inside a repository takes its rules and its tracked files, unless it is ignored whole", async () => {
  const top = home.folder({ ".gitignore": "*.log\n/apps/web/out\n/scratch", "apps/.gitignore": "*.tmp" });
  write(top, empty("apps/web/a", "apps/web/b.log", "apps/web/c.tmp", "apps/web/out/d", "apps/web/e.log", "scratch/f"));
  git(top, "init");
  git(top, "add", "-f", "apps/web/e.log");
  const captured = await recorder(join(top, "apps/web"));
  expect(await captured()).toEqual(["a", "e.log"]);
  write(top, { "apps/.gitignore": "" });
  expect(await captured()).toEqual(["a", "c.tmp", "e.log"]);
  expect(await (await recorder(join(top, "scratch")))()).toEqual(["f"]);
});

test.each(["--index-version=2", "--index-version=3", "--index-version=4", "--split-index"])(
  "a file that git tracks is captured although a rule matches it, with %s",
  async (format) => {
    const dir = home.folder({ ".gitignore": "*.log\nout/", ...empty("a.log", "b.log", "c.log", "out/é/x", "out/y") });
    git(dir, "init");
    git(dir, "config", "splitIndex.maxPercentChange", "100");
    git(dir, "add", "-f", "a.log", "c.log", "out/é/x");
    // Git keeps version 3 only while an entry has extended flags.
    if (format.endsWith("3")) git(dir, "update-index", "--skip-worktree", "a.log");
    git(dir, "update-index", ...format.split("="));
    git(dir, "rm", "--cached", "c.log");
    const captured = await recorder(dir);
    expect(await captured()).toEqual(["a.log", "out/é/x"]);
    git(dir, "add", "-f", "b.log", "out/y");
    expect(await captured()).toEqual(["a.log", "b.log", "out/y", "out/é/x"]);
  },
);

test(".respoolignore has the last word, but cannot include version control", async () => {
  const dir = home.folder({
    ".gitignore": ".env\ndist/\n*.log\ncache/",
    ...empty(".env", "tracked", "dist/a", "dist/b", "cache/deep/c", "sub/kept", ".hg/x", ".jj/x", "sub/.hg/x"),
    "sub/.gitignore": "!kept",
  });
  commitAll(dir);
  write(dir, { ".respoolignore": "!.env\ntracked\nkept\n!dist/a\n!cache/\n!.git\n!.hg\n!.jj/x" });
  expect(await (await recorder(dir))()).toEqual([".env", "cache/deep/c", "dist/a"]);
});

test("node_modules is left out at any depth, until .respoolignore includes it", async () => {
  const dir = home.folder(empty("node_modules/a/x", "node_modules/b/x", "sub/node_modules/c/x", "sub/y"));
  const captured = await recorder(dir);
  expect(await captured()).toEqual(["sub/y"]);
  write(dir, { ".respoolignore": "!/node_modules/a/" });
  expect(await captured()).toEqual(["node_modules/a/x", "sub/y"]);
  write(dir, { ".respoolignore": "!node_modules" });
  expect(await captured()).toEqual(["node_modules/a/x", "node_modules/b/x", "sub/node_modules/c/x", "sub/y"]);
});

const FOLDERS = ["a", "b", "ab", "a.d", "[a]", "A"];
const FILES = ["x", "y", "x.log", "y.txt", "X", "é", "#x", "!x", "x ", "*", ".x"];
const GLOBS = ["*", "**", "*.log", "x*", "?", "[xy]", "[!x]", "[a-b]", "a*", "*.*", "\\#x", "\\!x", "x\\ ", "\\[a\\]"];

test.each(Array.from({ length: 25 }, (_, seed) => seed))("random rules pick what git picks, seed %i", async (seed) => {
  const random = new Random(seed);
  const pick = <T>(items: T[]) => random.pick(items);
  const some = <T>(most: number, make: () => T) => Array.from({ length: random.int(most + 1) }, make);
  const place = (name: string) => [...some(3, () => pick(FOLDERS)), name].join("/");
  const segment = () => pick(pick([FOLDERS, FOLDERS, FILES, GLOBS, GLOBS]));
  const rule = () =>
    pick(["", "", "!"]) +
    pick(["", "", "/"]) +
    [...some(1, segment), segment()].join(pick(["/", "/", "/**/"])) +
    pick(["", "", "/"]);
  const rules = () => some(8, rule).join(pick(["\n", "\r\n"]));
  const dir = home.folder();
  git(dir, "init");
  const shuffle = () => {
    const files = Array.from({ length: 60 }, () => place(pick(FILES)));
    write(dir, { ...empty(...files), ".gitignore": rules(), ".git/info/exclude": some(2, rule).join("\n") });
    write(dir, Object.fromEntries(some(6, () => [place(".gitignore"), rules()])));
    git(dir, "update-index", "--add", "--", ...files.slice(0, 3));
    return git(dir, "ls-files", "-z", "-co", "--exclude-standard").split("\0").slice(0, -1);
  };

  const first = shuffle();
  const { session } = await home.start({}, dir);
  expect((await paths(session)).sort()).toEqual(first.toSorted());
  // A path that becomes ignored keeps the entry that it had.
  const second = new Set([...first, ...shuffle()]);
  await session.checkpoint();
  expect((await paths(session)).sort()).toEqual([...second].sort());
});

test("an ignore file that cannot be read never counts as empty", async () => {
  const dir = home.folder({ ".gitignore": "top\n", top: "", "sub/.gitignore": "inner\n", "sub/inner": "" });
  const { session } = await home.start({}, dir);
  shell(dir, "chmod 0 sub/.gitignore");
  expect((await session.checkpoint()).skipped).toEqual([{ path: "sub", reason: "unreadable" }]);
  shell(dir, "chmod 0 .gitignore");
  await expect(session.checkpoint()).rejects.toThrow(/Cannot read .*\.gitignore: permission denied/);
  shell(dir, "chmod 644 .gitignore sub/.gitignore");
  expect((await session.checkpoint()).skipped).toEqual([]);
  expect(await paths(session)).toEqual([".gitignore", "sub/.gitignore"]);
});

test("a folder is captured again once its ignore file can be read", async () => {
  const dir = home.folder({ "sub/.gitignore": "inner\n", "sub/inner": "" });
  shell(dir, "chmod 0 sub/.gitignore");
  const { session } = await home.start({}, dir);
  shell(dir, "chmod 644 sub/.gitignore");
  expect((await session.checkpoint()).skipped).toEqual([]);
  expect(await paths(session)).toEqual(["sub/.gitignore"]);
});
