import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { connect, findDaemon } from "@respool/client";
import { isRunning } from "@respool/client/home";
import { expect, onTestFinished, test } from "vitest";
import { failure } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { CLI, DAEMON, TestHome } from "../support/home.ts";
import { eventually, soon } from "../sync/machines.ts";

/** Far below the minute that a command waits for a daemon that says nothing. */
const AT_ONCE = { timeout: 20_000 };

async function occupy(port: number) {
  const server = createServer((socket) => socket.destroy()).listen(port, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return (server.address() as AddressInfo).port;
}

test("a port in use is reported at once, and the hint's command gets past it", AT_ONCE, async () => {
  const home = new TestHome();
  const { url } = await home.connect();
  await home.kill();
  const port = await occupy(Number(new URL(url).port));
  const { error } = await home.json(["sessions"]);
  expect(error).toMatchObject({ code: "PORT_IN_USE", message: expect.stringContaining(`${port}`) });
  expect(home.daemons()).toEqual([]);

  const hinted = /`respool (.*)`/.exec(error.hint)?.[1]?.split(" ") ?? [];
  expect((await home.run(hinted)).code).toBe(0);
  expect((await findDaemon(home.home))?.url).not.toBe(url);
});

test.each([
  ["an unwritable home", (home: string) => mkdirSync(home, 0o500), "HOME_UNWRITABLE", "EACCES"],
  [
    "a store that is no database",
    (home: string) => write(home, { "store.db": "text" }),
    "STORE_DAMAGED",
    "not a database",
  ],
  ["a bad setting", (home: string) => write(home, { "config.json": '{"watch": 1}' }), "BAD_CONFIG", "watch"],
])("%s is reported at once, with its cause", AT_ONCE, async (_, spoil, code, cause) => {
  const home = new TestHome();
  spoil(home.home);
  const run = await home.run(["--json", "init"], { cwd: home.folder() });
  expect([run.code, JSON.parse(run.stdout).error]).toMatchObject([
    1,
    { code, message: expect.stringContaining(cause) },
  ]);
});

test("twenty commands that race to start the daemon all succeed, and one daemon runs", async () => {
  const home = new TestHome();
  const replies = await Promise.all(Array.from({ length: 20 }, () => home.json(["init"], { cwd: home.folder() })));
  expect(replies.filter(({ error }) => error)).toEqual([]);
  const { sessions } = await (await home.connect()).sessions();
  expect(sessions.map(({ id }) => id).sort()).toEqual(replies.map(({ session }) => session).sort());
  expect(home.daemons()).toEqual([(await findDaemon(home.home))?.pid]);
});

test("one program's calls share a start, and one that failed is tried again", async () => {
  const home = new TestHome({ watch: 1 });
  write(home.root, {
    "counted.mjs": `(await import("node:fs")).appendFileSync("../starts", "+");
      await import(${JSON.stringify(pathToFileURL(DAEMON))});`,
  });
  const options = { home: home.home, script: join(home.root, "counted.mjs") };
  const calls = () => Array.from({ length: 8 }, () => connect(options));
  for (const { code } of await Promise.all(calls().map(failure))) expect(code).toBe("BAD_CONFIG");
  rmSync(join(home.home, "config.json"));
  for (const client of await Promise.all(calls()))
    expect((await client.health()).pid).toBe((await findDaemon(home.home))?.pid);
  expect(read(home.root, "starts")).toBe("++");
});

test("a test's home uses the daemon that won a race to start", async () => {
  const home = new TestHome();
  const clients = await Promise.all([home.connect(), home.connect()]);
  for (const client of clients) expect((await client.health()).pid).toBe((await findDaemon(home.home))?.pid);
});

test("the daemon outlives the shell that started it, and keeps its port and token across restarts", async () => {
  const home = new TestHome();
  const cwd = home.folder();
  const script = '"$0" "$1" init | cat; kill -KILL 0';
  const shell = spawn("sh", ["-c", script, process.execPath, CLI], { cwd, env: home.env, detached: true });
  shell.stdout.resume();
  shell.stderr.resume();
  expect(await once(shell, "close")).toEqual([null, "SIGKILL"]);

  const first = await findDaemon(home.home);
  expect(JSON.parse(read(home.home, "daemon.json"))).toEqual({
    url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:/),
    token: expect.any(String),
    pid: home.daemons()[0],
  });
  expect(statSync(join(home.home, "daemon.json")).mode & 0o777).toBe(0o600);
  for (const end of [() => home.stop(), () => home.kill()]) {
    await end();
    expect(home.daemons()).toEqual([]);
    expect((await home.json(["sessions"], { cwd })).sessions).toHaveLength(1);
    expect(await findDaemon(home.home)).toMatchObject({ url: first?.url, token: first?.token });
  }
});

test("in a home that others can enter, the store is still the owner's alone", async () => {
  const home = new TestHome({});
  await home.start({ ".env": "private" });
  for (const name of ["store.db", "store.db-wal", "identity.json"])
    expect([name, statSync(join(home.home, name)).mode & 0o077]).toEqual([name, 0]);
});

test.each(["", "store.db"])("a daemon that loses home/%s acknowledges nothing more, and makes way", async (name) => {
  const home = new TestHome();
  const { client, dir, session } = await home.start({ a: "1" });
  const { pid } = await client.health();
  // Held still, it ends only once the new home is in use.
  if (name === "") process.kill(pid, "SIGSTOP");
  rmSync(join(home.home, name), { recursive: true });
  const early =
    name === "" ? await home.json(["init"], { cwd: dir }).finally(() => process.kill(pid, "SIGCONT")) : null;
  await expect(session.checkpoint()).rejects.toThrow(/deleted|did not answer/);
  await home.ended(pid);

  const started = early ?? (await home.json(["init"], { cwd: dir }));
  await home.kill();
  const next = await home.connect();
  expect((await next.sessions()).sessions.map(({ id }) => id)).toEqual([started.session]);
  expect([(await next.verify()).problems, read(dir, "a")]).toEqual([[], "1"]);
});

test("a bisect's command, and all that it started, ends with a daemon that is killed", async () => {
  const home = new TestHome();
  const { dir, head, session } = await home.start();
  write(dir, { a: "1" });
  await session.checkpoint();
  const command = ["sh", "-c", 'sleep 300 & echo $$ $! > "$0.new"; mv "$0.new" "$0"; wait', join(home.root, "pids")];
  const bisecting = failure(session.bisect({ good: head, command }));
  const pids = (await eventually(() => read(home.root, "pids"))).trim().split(" ").map(Number);
  onTestFinished(() => pids.filter(isRunning).forEach((pid) => void process.kill(pid)));
  expect(pids.map(isRunning)).toEqual([true, true]);
  await home.kill();
  await bisecting;
  await soon(() => pids.filter(isRunning)).toEqual([]);
});
