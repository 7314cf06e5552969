import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { chat, failure, paths, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { filesIn, host, machine, meet, pair, soon } from "../sync/machines.ts";

const PROJECT = { "README.md": "shop", "src/cart.ts": "1", "src/price.ts": "1", "src/tax.ts": "1" };
const STRANGER = { "README.md": "thesis", "one.tex": "1", "two.tex": "2" };

const home = new TestHome(undefined, afterAll);
const homes = [home, machine()] as const;

/** What can take a folder's place, with the error that it must give. */
const REPLACEMENTS: [string, string, (dir: string) => void][] = [
  ["nothing", "FOLDER_MISSING", () => {}],
  ["a file", "FOLDER_MISSING", (dir) => fs.writeFileSync(dir, "text")],
  ["a symlink", "FOLDER_MISSING", (dir) => fs.symlinkSync(home.folder(STRANGER), dir)],
  ["another project", "FOLDER_REPLACED", (dir) => write(dir, STRANGER)],
];

function contentsAt(dir: string) {
  const stats = fs.statSync(dir, { throwIfNoEntry: false });
  return stats?.isDirectory() ? snapshot(dir) : stats && fs.readFileSync(dir, "utf8");
}

describe.each(["runs", "is stopped"])("while the daemon %s", (state) => {
  test("a folder that gives way to something else records nothing, moves nothing, and goes on where it went", async () => {
    const cases = [];
    for (const [name, code, replace] of REPLACEMENTS) {
      const { dir, id, head, session } = await home.start(PROJECT);
      write(dir, { "src/cart.ts": "2" });
      cases.push({ name, code, replace, dir, id, start: head, last: await say(session, "one") });
    }
    if (state !== "runs") await home.stop();
    for (const { dir, replace } of cases) {
      fs.renameSync(dir, `${dir}-moved`);
      replace(dir);
    }

    const client = await home.connect();
    for (const { name, code, dir, id, start, last } of cases) {
      const [session, before, moved] = [client.session(id), contentsAt(dir), `${dir}-moved`];
      const calls = [say(session, "two"), session.rewind({ to: start, others: "exact" }), session.status()];
      const errors = await Promise.all(calls.map(failure));
      expect([name, ...errors.map((error) => error.code)]).toEqual([name, code, code, code]);
      expect(errors[0]?.hint).toContain("`respool relocate`");
      expect([contentsAt(dir), (await session.log()).head]).toEqual([before, last]);

      expect(await client.relocate({ dir: moved })).toEqual({ from: dir, dir: moved, sessions: [id], warnings: [] });
      await session.rewind({ to: start });
      expect([read(moved, "src/cart.ts"), contentsAt(dir)]).toEqual(["1", before]);
    }
  });
});

test("in a renamed project a command says what to do, and that works from a subfolder", async () => {
  const { dir, session } = await home.start(PROJECT);
  await say(session, "one");
  const cwd = join(`${dir}-moved`, "src");
  fs.renameSync(dir, `${dir}-moved`);
  write(cwd, { "cart.ts": "2" });
  const { stderr } = await home.run(["status"], { cwd });
  expect(stderr).toContain(`under its old path, ${dir}. [FOLDER_MOVED]\nhint: Run \`respool relocate\``);
  expect((await home.run(["relocate"], { cwd })).stdout).toContain(`which was ${dir}, with 1 session.`);
  expect((await home.json(["checkpoint"], { cwd })).changed).toEqual([{ path: "src/cart.ts", status: "modified" }]);
  expect(await chat(session)).toEqual(["one"]);
});

test("a copy needs its old path, which may have become a symlink to it", async () => {
  const { client, dir, id, session } = await home.start(PROJECT);
  const copy = home.folder(PROJECT);
  fs.rmSync(dir, { recursive: true });
  fs.symlinkSync(copy, dir);
  expect((await failure(client.relocate({ dir: copy }))).hint).toContain("old path");
  expect(await client.relocate({ dir: copy, from: dir })).toMatchObject({ sessions: [id], warnings: [] });
  expect((await session.checkpoint()).changed).toEqual([]);

  const other = await home.start(PROJECT);
  expect((await failure(client.relocate({ dir: other.dir, from: copy }))).code).toBe("BAD_PATH");
  expect((await failure(client.relocate({ dir: home.root, from: copy }))).code).toBe("UNSAFE_FOLDER");
});

test("a fresh clone in the folder's place is simply recorded, and so is the first folder if it returns", async () => {
  const { dir, session } = await home.start(PROJECT);
  fs.renameSync(dir, `${dir}-aside`);
  write(dir, { ...PROJECT, "src/tax.ts": "2" });
  expect((await session.checkpoint()).changed).toEqual([{ path: "src/tax.ts", status: "modified" }]);
  write(dir, { src: null, "README.md": null });
  await session.checkpoint();
  fs.rmdirSync(dir);
  fs.renameSync(`${dir}-aside`, dir);
  expect((await session.checkpoint()).changed).toHaveLength(4);
});

test.each([
  ["its files", PROJECT],
  ["an empty folder", {}],
])("a folder that was made again from %s, and has grown since, is simply recorded", async (_, files) => {
  const { dir, session } = await home.start(files);
  fs.renameSync(dir, `${dir}-aside`);
  write(dir, { ...files, a: "1", b: "1", c: "1", d: "1", e: "1" });
  expect((await session.checkpoint()).changed).toHaveLength(5);
});

test("once a replacement is confirmed, a rewind there can be undone", async () => {
  const { client, dir, head, session } = await home.start(PROJECT);
  const project = snapshot(dir);
  fs.rmSync(dir, { recursive: true });
  write(dir, STRANGER);
  const stranger = snapshot(dir);
  expect((await client.relocate({ dir })).warnings).toEqual([expect.stringContaining("`respool status`")]);
  await session.rewind({ to: head });
  expect(snapshot(dir)).toEqual(project);
  await session.undo();
  expect(snapshot(dir)).toEqual(stranger);
});

test("init in a renamed project brings its sessions along", async () => {
  const { client, dir, id } = await home.start(PROJECT);
  fs.renameSync(dir, `${dir}-moved`);
  const { session, warnings } = await client.init({ dir: `${dir}-moved` });
  expect(warnings).toEqual([expect.stringContaining(dir)]);
  expect((await client.sessions({ cwd: `${dir}-moved` })).sessions.map(({ id }) => id)).toEqual([session, id]);
});

test("a rewind that a kill cut off is taken back in its own folder, and never in one that took its place", async () => {
  const crashing = new TestHome();
  await crashing.connect({ node: ["--import", new URL("../crash/fault-preload.mjs", import.meta.url).href] });
  const { dir, id, head, session } = await crashing.start({ kept: "1" });
  write(dir, { a: "1", b: "1" });
  await say(session, "one");
  const before = snapshot(dir);
  fs.writeFileSync(`${dir}.fault`, JSON.stringify({ after: 1, action: "kill" }));
  await failure(session.rewind({ to: head }));
  await crashing.ended();
  expect(fs.readdirSync(dir)).toEqual(["b", "kept"]);
  fs.renameSync(dir, `${dir}-moved`);
  write(dir, STRANGER);

  const client = await crashing.connect();
  const { code, hint } = await failure(say(client.session(id), "two"));
  expect([code, hint]).toEqual(["FOLDER_REPLACED", expect.stringContaining("`respool relocate`")]);
  expect(fs.readdirSync(dir)).toEqual(Object.keys(STRANGER));
  await client.relocate({ dir: `${dir}-moved` });
  expect([snapshot(`${dir}-moved`), await chat(client.session(id))]).toEqual([before, ["one"]]);
});

describe("a shared folder", () => {
  test.each(REPLACEMENTS)(
    "that gives way to %s tells its peers nothing, and gets nothing",
    async (_, code, replace) => {
      const [a, b] = await pair(homes, PROJECT);
      const moved = `${a.dir}-moved`;
      fs.renameSync(a.dir, moved);
      replace(a.dir);
      write(b.dir, { "README.md": "edited", added: "1" });
      const [there, theirs] = [contentsAt(a.dir), filesIn(b.dir)];
      await b.session.sync();
      const session = a.client.session(a.id);
      expect((await failure(session.sync())).code).toBe(code);
      await b.session.sync();
      expect([contentsAt(a.dir), filesIn(b.dir)]).toEqual([there, theirs]);

      await a.client.relocate({ dir: moved });
      await soon(() => filesIn(moved)).toEqual(theirs);
      await meet({ home, dir: moved, session }, b);
    },
  );

  test("that is swapped for a project with the same file names sends it only after relocate and sync", async () => {
    const [a, b] = await pair(homes, PROJECT);
    const theirs = filesIn(b.dir);
    fs.rmSync(a.dir, { recursive: true });
    write(a.dir, Object.fromEntries(Object.keys(PROJECT).map((path) => [path, "private"])));
    expect((await failure(a.session.checkpoint())).code).toBe("FOLDER_REPLACED");
    await a.client.relocate({ dir: a.dir });
    await a.session.checkpoint();
    await b.session.sync();
    expect(filesIn(b.dir)).toEqual(theirs);
    await meet(a, b);
    expect(read(b.dir, "README.md")).toBe("private");
  });

  test("that gives way to an empty one pauses, and a rewind then leaves its peers as they were", async () => {
    const [a, b] = await pair(homes, PROJECT);
    const theirs = filesIn(b.dir);
    await home.stop();
    fs.rmSync(a.dir, { recursive: true });
    fs.mkdirSync(a.dir);
    await home.connect();
    await soon(() => paths(a.session)).toEqual([]);
    await b.session.sync();
    expect(filesIn(b.dir)).toEqual(theirs);
    await a.session.rewind({ to: a.head });
    await meet(a, b);
    expect(filesIn(b.dir)).toEqual(theirs);
  });

  test("whose deletion is captured bit by bit pauses once most of it has gone", async () => {
    const names = Array.from({ length: 20 }, (_, index) => `f${index}`);
    const [a, b] = await pair(homes, Object.fromEntries(names.map((name) => [name, name])));
    for (const name of names.slice(0, 11)) {
      write(a.dir, { [name]: null });
      await a.session.checkpoint();
    }
    await b.session.sync();
    expect((await a.session.status()).paused).toContain("lost most");
    expect(Object.keys(filesIn(b.dir)).length).toBeGreaterThanOrEqual(10);
  });

  test("is no part of the private session that init starts in its replacement", async () => {
    const [a, b] = await pair(homes, PROJECT);
    const theirs = filesIn(b.dir);
    fs.renameSync(a.dir, `${a.dir}-moved`);
    write(a.dir, STRANGER);
    const started = await a.client.init({ dir: a.dir });
    expect([started.shared, started.warnings]).toEqual([undefined, [expect.stringContaining("(replaced)")]]);
    await say(a.client.session("current", { cwd: a.dir }), "private");
    await b.session.sync();
    expect([filesIn(b.dir), await chat(b.session)]).toEqual([theirs, []]);
    expect((await a.client.relocate({ dir: `${a.dir}-moved` })).sessions).toEqual([a.id]);
  });
});

test("a folder that has taken another project's place can join a session", async () => {
  const [{ dir, id }, { invite }] = [await home.start(PROJECT), await host(homes[1], STRANGER)];
  fs.renameSync(dir, `${dir}-moved`);
  write(dir, STRANGER);
  const client = await home.connect();
  expect(await client.join({ url: invite.url, dir })).toMatchObject({ conflicts: [] });
  expect(await client.relocate({ dir: `${dir}-moved` })).toMatchObject({ sessions: [id] });
});
