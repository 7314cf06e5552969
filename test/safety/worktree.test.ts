import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Store } from "@respool/store";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FakeAgent } from "../agents/fake-agent.ts";
import { commitAll, git, read, shell, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

const home = new TestHome({ maxFileSize: 1000 }, afterAll);
const connect = () => home.connect({ node: ["--import", new URL("../crash/fault-preload.mjs", import.meta.url).href] });
beforeAll(async () => void (await connect()));

async function begin(files: Record<string, string> = { "a.txt": "a", "d/b.txt": "b" }, given?: string) {
  const { client, id, dir, head } = await home.start(files, given);
  const at = (cwd: string) => client.session("current", { cwd });
  const text = async (path: string, ref: string) => Buffer.from(await at(dir).file(path, { at: ref })).toString();
  const branches = async () => (await at(dir).branches()).branches.map(({ name }) => name);
  return { client, id, dir, head, at, text, branches, main: at(dir) };
}

const refused = (code: string) => ({ code });

describe("adding", () => {
  test("captures, and checks every kind of entry out beside the folder, on a branch of its own", async () => {
    const { dir, main, at, id } = await begin({ "a.txt": "a", ".gitignore": "*.log", "x.log": "ignored" });
    shell(dir, "mkdir empty d; echo run > d/run; chmod 755 d/run; ln -s a.txt link");
    const added = await main.addWorktree({ name: "ada" });
    expect(added).toMatchObject({ dir: `${dir}-ada`, branch: "agent/ada", session: id, resumed: false });
    expect(snapshot(added.dir)).toEqual(snapshot(dir, (path) => path === "x.log"));
    expect((await at(added.dir).checkpoint()).changed).toEqual([]);

    write(added.dir, { "a.txt": "hers" });
    const { op } = await at(added.dir).checkpoint();
    expect(await main.show(op)).toMatchObject({ author: "ada", branch: "agent/ada" });
    expect(read(dir, "a.txt")).toBe("a");
    await main.merge({ from: "agent/ada" });
    expect(read(dir, "a.txt")).toBe("hers");
  });

  test("from an earlier point, it takes from the folder only the files that are still the same", async () => {
    const { dir, main, head } = await begin();
    const before = snapshot(dir);
    write(dir, { "a.txt": "z", "new.txt": "new" });
    // Until the edit is old enough for its stat to be cached, nothing would be cloned anyway.
    await expect.poll(() => Date.now() - statSync(join(dir, "new.txt")).ctimeMs).toBeGreaterThan(30);
    expect(snapshot((await main.addWorktree({ name: "old", from: head })).dir)).toEqual(before);
  });

  test("a bad name, ref or folder changes nothing", async () => {
    const { dir, main, branches } = await begin();
    const taken = await main.addWorktree({ name: "taken" });
    for (const [body, code] of [
      [{ name: "../up" }, "BAD_REQUEST"],
      [{ name: "a..b" }, "BAD_REQUEST"],
      [{ name: "taken", dir: `${dir}-other` }, "BRANCH_EXISTS"],
      [{ name: "x", from: "nowhere" }, "UNKNOWN_REF"],
      [{ name: "x", dir: join(dir, "inside") }, "UNSAFE_FOLDER"],
      [{ name: "x", dir: join(taken.dir, "inside") }, "UNSAFE_FOLDER"],
      [{ name: "x", dir: join(home.home, "inside") }, "UNSAFE_FOLDER"],
      [{ name: "x", dir: home.folder({ mine: "" }) }, "FOLDER_NOT_EMPTY"],
    ] as const)
      await expect(main.addWorktree(body), JSON.stringify(body)).rejects.toMatchObject(refused(code));
    expect(await branches()).toEqual(["agent/taken", "main"]);
    expect(existsSync(`${dir}-x`)).toBe(false);
  });

  test("a branch is in one folder, and only a write has to say which checkout it means", async () => {
    const { client, id, dir, main, at } = await begin();
    const [unplaced, one] = [client.session(id), await main.addWorktree({ name: "one" })];
    await unplaced.addWorktree({ name: "two" });
    await expect(main.switch({ to: "agent/one" })).rejects.toMatchObject(refused("BRANCH_IN_USE"));
    await expect(at(one.dir).switch({ to: "main" })).rejects.toMatchObject(refused("BRANCH_IN_USE"));
    write(dir, { "a.txt": "edited" });
    expect(await unplaced.status()).toMatchObject({ branch: "main", changed: [{ path: "a.txt" }] });
    await expect(unplaced.checkpoint()).rejects.toMatchObject(refused("AMBIGUOUS_CHECKOUT"));
    expect((await at(one.dir).addWorktree({ name: "three" })).dir).toBe(`${dir}-three`);
  });

  test("a file that git tracks against its own rules is still captured there", async () => {
    const dir = home.folder({ ".gitignore": "out", "out/kept": "1", "out/built": "" });
    commitAll(dir);
    git(dir, "add", "-f", "out/kept");
    const { main, at } = await begin({}, dir);
    const added = await main.addWorktree({ name: "w" });
    write(added.dir, { "out/kept": "2", "out/built": "" });
    expect((await at(added.dir).checkpoint()).changed).toEqual([{ path: "out/kept", status: "modified" }]);
  });

  test("an agent there has its hooks, and takes part under the worktree's name", async () => {
    const { client, id, main, text } = await begin({ ".claude/settings.local.json": "{}" });
    const { dir } = await main.addWorktree({ name: "bob" });
    expect(read(dir, ".claude/settings.local.json")).toBe("{}");
    const agent = new FakeAgent(client, dir, "in-worktree");
    expect(await agent.report("start", { init: true })).toMatchObject({ session: id, author: "bob" });
    await agent.turn("one");
    await main.removeWorktree("bob");
    expect(existsSync(dir)).toBe(false);
    expect(await text("one.txt", "agent/bob")).toBe("one");
    const { messages } = await main.context({ at: "agent/bob" });
    expect(messages.at(-1)).toMatchObject({ author: "bob", content: [{ text: "Done one" }] });
    await expect(agent.report("prompt")).rejects.toMatchObject(refused("NO_CHECKOUT"));
  });

  test.each(["fail", "kill"])("a write that meets a %s leaves no worktree, branch or file", async (action) => {
    const { id, dir } = await begin();
    // Two folders are made, then the tree's own, and then its two names are moved into place.
    for (const after of action === "kill" ? [2] : [1, 2, 4]) {
      const target = home.folder();
      writeFileSync(`${target}.fault`, JSON.stringify({ after, action }));
      const add = (await connect()).session(id).addWorktree({ name: "w", dir: target });
      await expect(add).rejects.toMatchObject(refused(action === "kill" ? "DAEMON_UNREACHABLE" : "WRITE_FAILED"));
      if (action === "kill") await home.ended();
      const session = (await connect()).session(id);
      expect(readdirSync(target)).toEqual([]);
      expect((await session.branches()).branches).toMatchObject([{ name: "main", checkouts: [dir] }]);
    }
  });

  test("files that a power cut lost are written again, and edits stay", async () => {
    const { main, id } = await begin({ emptied: "1", "d/lost": "2", edited: "3", copied: "4", "e/f": "5" });
    const { dir } = await main.addWorktree({ name: "cut" });
    await home.kill();
    // As if it had been made long before this machine last started.
    const store = new Store(join(home.home, "store.db"));
    store.database.run("UPDATE worktrees SET unflushedSince = 2000 WHERE name = 'cut'");
    store.close();
    write(dir, { emptied: "", "d/lost": null, edited: "later", added: "later" });
    // As `cp -p`, `mv` and `tar` do, this edit brings an old date with it.
    shell(dir, "printf mine > copied; rm -r e; printf file > e");
    for (const path of ["emptied", "copied"]) utimesSync(join(dir, path), 1, 1);
    const { changed } = await (await connect()).session(id, { cwd: dir }).checkpoint();
    expect(changed.map(({ path }) => path)).toEqual(["added", "copied", "e", "e/f", "edited"]);
    expect(["emptied", "d/lost", "copied", "e"].map((path) => read(dir, path))).toEqual(["1", "2", "mine", "file"]);
  });
});

describe("removing", () => {
  test("keeps uncaptured work on the branch, which can be checked out again", async () => {
    const { main, branches } = await begin();
    const { dir } = await main.addWorktree({ name: "w" });
    write(dir, { "a.txt": null, "new/c.txt": "c" });
    const left = snapshot(dir);
    const { head } = await main.removeWorktree("w");
    expect([existsSync(dir), (await main.worktrees()).worktrees]).toEqual([false, []]);
    expect(await main.show(head)).toMatchObject({ kind: "file.patched", author: "w" });
    expect(await branches()).toContain("agent/w");
    expect(await main.addWorktree({ name: "w" })).toMatchObject({ resumed: true, head });
    expect(snapshot(dir)).toEqual(left);
  });

  test.each([
    ["node_modules", "node_modules/x/index.js", "x"],
    ["d/.git", "d/.git/HEAD", "x"],
    ["large", "large", "x".repeat(2000)],
    ["a.txt", "a.txt", "x".repeat(2000)],
    [".pi/settings.json", ".pi/settings.json", "edited"],
  ])("deletes %s, which is not stored, only when forced", async (named, path, content) => {
    const { main } = await begin({ "a.txt": "a", "d/b.txt": "b", ".pi/settings.json": "{}" });
    const { dir } = await main.addWorktree({ name: "w" });
    write(dir, { [path]: content });
    const before = snapshot(dir);
    await expect(main.removeWorktree("w")).rejects.toMatchObject(refused("UNCAPTURED_FILES"));
    expect(snapshot(dir)).toEqual(before);
    expect(await main.removeWorktree("w", { force: true })).toMatchObject({ deleted: [named], left: false });
    expect(existsSync(dir)).toBe(false);
  });

  test("a lease refuses it, and a folder deleted by hand records no deletion", async () => {
    const { main, at, text } = await begin();
    const { dir } = await main.addWorktree({ name: "w" });
    const { lease } = await at(dir).lease();
    await expect(main.removeWorktree("w", { force: true })).rejects.toMatchObject(refused("WORKTREE_BUSY"));
    await at(dir).release(lease);
    rmSync(dir, { recursive: true });
    expect((await main.worktrees()).worktrees).toMatchObject([{ name: "w", missing: true }]);
    await main.removeWorktree("w");
    expect(await text("a.txt", "agent/w")).toBe("a");
    await expect(main.removeWorktree("w")).rejects.toMatchObject(refused("UNKNOWN_WORKTREE"));
  });

  test("a later session in the original folder still finds it", async () => {
    const { client, dir, main, id } = await begin();
    mkdirSync(`${dir}-w`);
    await main.addWorktree({ name: "w" });
    const later = client.session((await client.init({ dir })).session);
    expect((await later.worktrees()).worktrees).toMatchObject([{ name: "w", session: id }]);
    expect(await later.removeWorktree("w")).toMatchObject({ session: id, left: false });
  });
});

describe("among several sessions", () => {
  async function two() {
    const first = await begin();
    const { dir } = await first.main.addWorktree({ name: "w" });
    const later = (await first.client.init({ dir: first.dir })).session;
    write(dir, { work: "x" });
    return { ...first, worktree: dir, later };
  }

  test("work in a worktree does not turn the original folder's commands to its session", async () => {
    const { main, at, worktree, later } = await two();
    await at(worktree).checkpoint();
    expect((await main.status()).session).toBe(later);
  });

  test("the review commands find the session that has the branch, and main is protected in them all", async () => {
    const { main, dir, id, client, later } = await two();
    const source = "agent/w";
    await main.protect({ target: "main" });
    await expect(main.merge({ from: source })).rejects.toMatchObject(refused("NOT_APPROVED"));
    const acts = [
      () => main.review({ source }),
      () => main.approve({ source }),
      () => main.merge({ from: source }),
      () => main.discard({ source }),
    ];
    for (const act of acts) {
      await client.session(later).checkpoint();
      await act();
    }
    expect([read(dir, "work"), (await main.status()).session]).toEqual(["x", id]);
    expect((await main.undo()).warnings).toEqual([]);
  });

  test("an error names the session or the branch that was meant", async () => {
    const { main, dir, id, client, later } = await two();
    const hinting = (text: string) => ({ hint: expect.stringContaining(text) });
    const named = client.session(later, { cwd: dir });
    await expect(named.review({ source: "agent/w" })).rejects.toMatchObject(hinting(`--session ${id}`));
    await expect(main.diff({ from: "main", to: "agent/w" })).rejects.toMatchObject(hinting(`--session ${id}`));
    await expect(main.show("agent/w~1")).rejects.toMatchObject(hinting(`--session ${id}`));
    await expect(main.merge({ from: "w" })).rejects.toMatchObject(hinting("agent/w"));
    const first = client.session(id, { cwd: dir });
    await expect(first.deleteBranch("agent/w")).rejects.toMatchObject(hinting("respool discard agent/w"));

    await named.branch({ name: "agent/w" });
    await client.init({ dir });
    await expect(main.discard({ source: "agent/w" })).rejects.toMatchObject(refused("AMBIGUOUS_SESSION"));
  });
});

test("`worktree run` keeps work under its name, clears away a run that changed nothing, and passes on exit codes", async () => {
  const { dir, main, text, branches } = await begin();
  const run = (name: string, script: string) =>
    home.run(["worktree", "run", name, "--", "sh", "-c", script], { cwd: dir });
  expect(await run("idle", "cat a.txt; exit 3")).toMatchObject({ code: 3, stdout: "a" });
  expect([existsSync(`${dir}-idle`), await branches()]).toEqual([false, ["main"]]);

  const busy = await run("busy", "printf new > a.txt");
  expect(busy).toMatchObject({ code: 0, stderr: expect.stringContaining("respool review agent/busy") });
  expect(await main.show("agent/busy")).toMatchObject({ kind: "file.patched", author: "busy" });
  expect((await run("busy", "true")).code).toBe(0);
  expect([read(`${dir}-busy`, "a.txt"), await text("a.txt", "agent/busy")]).toEqual(["new", "new"]);
});
