import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { World } from "./world.ts";

const [here, there] = [new World(), new World()];
const [HOST, GUEST] = [`dev@${hostname()}`, `guest@${hostname()}`];

type Files = Record<string, string>;

/** A project here, and a folder there that has joined it. */
async function pair(files: Files, { readOnly = false, author = "guest" } = {}) {
  const host = await here.project(files);
  const invite = await host.session.share({ readOnly });
  const dir = there.folder();
  await there.client.join({ url: invite.url, dir, author });
  const guest = {
    dir,
    session: there.client.session(invite.session, { author }),
    write: (changes: Files) => write(dir, changes),
    run: (args: string[]) => there.run(args, { cwd: dir, env: { RESPOOL_AUTHOR: author } }),
  };
  return { host, guest, invite };
}

test("share prints a command that joins, says what the invite allows, and lists and revokes it", async () => {
  const { run } = await here.project({ "a.txt": "one\n" });
  const { stdout, stderr } = await run(["share"]);
  const [, id = "", url = ""] = /^Made read-write invite (\w+) .*respool join '(\S+)' <dir>/s.exec(stdout) ?? [];
  expect(stdout).toMatch(/can also change it.*listens on loopback.*--base.*--host/s);
  expect(stderr).toBe("");

  const joined = await there.run(["join", "-", "copy"], { input: `${url}\n` });
  expect(joined).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Joined session \w{8} in \S+copy, at /) });
  expect(read(there.root, "copy/a.txt")).toBe("one\n");
  expect((await run(["init"])).stdout).toMatch(/is shared, so it goes on with session \w{8}\. No new one/);

  expect((await run(["share", "--list"])).stdout).toBe(`${id}  read-write  made just now\n`);
  expect((await run(["share", "--revoke", id])).stdout).toMatch(/^Revoked .* private again\.\n$/);
  const refused = await there.run(["-C", "copy", "sync"]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/revoked.*PEER_FAILED/) });
});

test("--base goes into the invite, with a warning unless it is encrypted", async () => {
  const { run, json } = await here.project();
  expect(await json(["share", "--base", "https://example.com/respool/"])).toMatchObject({
    url: expect.stringMatching(/^https:\/\/example\.com\/respool\/v1\/invite\?token=/),
    sync: expect.stringMatching(/^wss:/),
    document: expect.stringMatching(/^automerge:/),
  });
  const { stdout, stderr } = await run(["share", "--read-only", "--base", "http://example.com"]);
  expect(stdout).toContain("They cannot change it.");
  expect(stdout).not.toContain("loopback");
  expect(stderr).toMatch(/^warning: .*not encrypted/);
});

test("offline edits to one line become a conflict, which sync, status, log and show tell of, and resolve ends", async () => {
  const { host, guest } = await pair({ "src/a.txt": "one\n", "b.txt": "one\n" });
  expect((await guest.run(["sync", "--pause"])).stdout).toMatch(/^Paused at \w{8}\./);
  guest.write({ "src/a.txt": "guest's\n", "b.txt": "kept\n" });
  await host.session.patch({ files: { "src/a.txt": { text: "host's\n" }, "b.txt": null } });
  expect((await guest.run(["status"])).stdout).toContain("Sync is off: it was paused by hand.");
  expect((await host.run(["status"])).stdout).toMatch(new RegExp(`${GUEST} +offline +lacks 1 op`));

  const synced = await guest.run(["sync"]);
  expect(synced).toMatchObject({ code: 0, stdout: expect.stringContaining(`Synced with ${HOST}, at `) });
  const status = (await host.run(["status"])).stdout;
  expect(status).toMatch(new RegExp(`${GUEST} +connected +lacks nothing`));
  for (const text of [synced.stdout, status]) {
    expect(text).toMatch(/^ {2}b\.txt +side 1 by guest, side 2 deleted by dev\n.*\n.*respool resolve <path>/m);
  }
  expect((await host.run(["log", "-n1"])).stdout).toMatch(/ join +of \w{8} and \w{8}, merging b\.txt, src\/a\.txt\n/);
  expect((await host.run(["show"])).stdout).toMatch(/Parents: .*src\/a\.txt \(left in conflict\).*\+<{7} side 1/s);

  const side = /src\/a\.txt .*side (\d) by guest/.exec(status)?.[1] ?? "";
  const resolved = await host.run(["resolve", "a.txt", "--take", side], { cwd: join(host.dir, "src") });
  expect(resolved.stdout).toMatch(/^Resolved a\.txt with side \d.*1 conflict left/s);
  expect(read(host.dir, "src/a.txt")).toBe("guest's\n");
  const fromOutside = await host.json(["--session", host.session.id, "resolve", "b.txt"], { cwd: here.root });
  expect(fromOutside).toMatchObject({ op: expect.any(String), conflicts: [] });
});

test("join lists the files that differ as conflicts, and exits 0", async () => {
  const { session } = await here.project({ "a.txt": "theirs\n" });
  const { code, stdout } = await there.run(["join", (await session.share()).url, there.folder({ "a.txt": "mine\n" })]);
  expect(stdout).toMatch(/Conflicts:\n {2}a\.txt +side 1.*, side 2/);
  expect(code).toBe(0);
});

test("undo lists the conflicts that it leaves, and exits 0", async () => {
  const { run, session, write } = await here.project({ "a.txt": "0\n" });
  const { op } = await session.checkpoint();
  write({ "a.txt": "1\n" });
  await session.rewind({ to: op });
  write({ "a.txt": "2\n" });
  expect(await run(["undo"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/Conflicts:\n {2}a\.txt /) });
});

test("log shows the flags of a join", async () => {
  const { host, guest } = await pair({});
  const { op } = await host.session.append({ role: "user", content: "first" });
  await guest.session.sync();
  await guest.session.sync({ pause: true });
  await host.session.rewind({ to: op, before: true });
  await guest.session.append({ role: "assistant", content: "an answer to it" });
  expect((await guest.run(["sync"])).stderr).toMatch(/^warning: Messages by guest .* rewound/);
  expect((await host.run(["log"])).stdout).toMatch(/ join +of .*\n +flag: Messages by guest .* rewound/);
});

test("a read-only peer's sync fails once it has written, and its name cannot steer the terminal", async () => {
  const { host, guest } = await pair({}, { readOnly: true, author: "a\u202eb" });
  await guest.session.append({ role: "user", content: "let me in" });
  expect(await guest.run(["sync"])).toMatchObject({ code: 1, stderr: expect.stringContaining("[READ_ONLY]") });

  const { stdout } = await host.run(["status"]);
  expect(stdout).toMatch(/Peers:\n {2}a\\u202eb@.*\n.*may only read/);
  expect(stdout).not.toContain("\u202e");
});

test("sync --forget takes a peer's name, and asks for an id where two share it", async () => {
  const { host, guest, invite } = await pair({});
  const namesake = new TestHome();
  await (await namesake.connect()).join({ url: invite.url, dir: namesake.folder(), author: "guest" });
  expect((await host.json(["sync", "--forget", GUEST])).error.message).toBe(`2 peers are called ${GUEST}.`);

  expect((await guest.run(["sync", "--forget", HOST])).stdout).toBe(`Forgot ${HOST}. The session is private again.\n`);
  expect(await guest.session.status()).toMatchObject({ shared: false, peers: [] });
});
