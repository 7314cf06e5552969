import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { findDaemon } from "@respool/client";
import { isRunning } from "@respool/client/home";
import { expect, onTestFinished, test } from "vitest";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { follow } from "./running.ts";

async function listening(server = createServer()) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return (server.address() as AddressInfo).port;
}

test("serve --detach leaves a daemon, which a second serve finds and stop ends", async () => {
  const home = new TestHome();
  const { url, pid } = await home.json(["serve", "--detach"]);
  expect(await findDaemon(home.home)).toMatchObject({ url, pid });

  const { port } = new URL(url);
  const again = await home.run(["serve", "--host", "localhost", "--port", port]);
  expect(again).toMatchObject({ code: 0, stdout: `The daemon already runs at ${url}, as process ${pid}.\n` });
  expect((await home.json(["serve", "--port", `${Number(port) + 1}`])).error.code).toBe("ALREADY_RUNNING");

  expect(await home.json(["stop"])).toEqual({ pid });
  expect(isRunning(pid)).toBe(false);
  expect(await home.run(["stop"])).toMatchObject({ code: 0, stdout: "No daemon is running.\n" });
});

test("serve in the foreground passes a signal on, and ends with its daemon", async () => {
  const home = new TestHome();
  const serving = follow(home.spawn(["serve", "--json"]));
  await serving.printed("\n");
  serving.child.kill("SIGTERM");

  const { code, stdout } = await serving.done;
  expect(code).toBe(0);
  expect(isRunning(JSON.parse(stdout).pid)).toBe(false);
});

test("serve reports a port in use", async () => {
  const { code, stderr } = await new TestHome().run(["serve", "--port", `${await listening()}`]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: Port \d+ .*\[PORT_IN_USE\]\nhint: /);
});

test("doctor and verify start the daemon, and pass on a sound home", async () => {
  const home = new TestHome();
  expect(await home.run(["doctor"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ok /) });
  await home.start({ "a.txt": "one" });
  const { code, stdout } = await home.run(["verify", "--rebuild"]);
  expect(stdout).toMatch(/^Rebuilt and checked 1 session, 1 op and \d+ objects: no problems\.\n$/);
  expect(code).toBe(0);
});

test("doctor says why the daemon cannot start", async () => {
  const home = new TestHome();
  mkdirSync(home.home);
  chmodSync(home.home, 0o500);
  const { code, stdout } = await home.run(["doctor"]);
  expect(stdout).toMatch(/^failed +home +EACCES/m);
  expect(stdout).toMatch(/^failed +daemon .*\[HOME_UNWRITABLE\]\n +hint: .*RESPOOL_HOME/m);
  expect(code).toBe(1);
});

/** A home whose daemon is a stand-in, for replies that a real one gives only when damaged or slow. */
async function homeServedBy(replies: Record<string, object>, host = "127.0.0.1") {
  const home = new TestHome();
  // The home's clean-up kills the process that `daemon.json` names, so it names an idle one.
  const idle = spawn("cat");
  const { pid } = idle;
  const known: Record<string, object> = { "/health": { pid, host }, ...replies };
  const server = createServer((request, response) => {
    const reply = Object.entries(known).find(([path]) => request.url?.startsWith(path))?.[1];
    if (reply) response.end(JSON.stringify(reply));
    else server.emit("stalled", response);
  });
  const url = `http://127.0.0.1:${await listening(server)}`;
  write(home.home, { "daemon.json": JSON.stringify({ url, token: "token", pid }) });
  onTestFinished(() => void idle.kill());
  return { home, server };
}

test("verify exits 1, and lists the problems", async () => {
  const problems = [{ message: "An object is missing.", hint: "Restore it." }];
  const { home } = await homeServedBy({ "/v1/verify": { ok: false, sessions: 1, ops: 2000, objects: 3, problems } });
  expect(await home.run(["verify"])).toMatchObject({
    code: 1,
    stdout:
      "problem: An object is missing.\nhint: Restore it.\nChecked 1 session, 2,000 ops and 3 objects: 1 problem.\n",
  });
});

test("serve compares --host with the address that the daemon listens on, and not with its URL", async () => {
  const { home } = await homeServedBy({}, "0.0.0.0");
  const { code, stdout } = await home.run(["serve", "--host", "0.0.0.0"]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("listening on 0.0.0.0") });
  expect((await home.json(["serve", "--host", "127.0.0.1"])).error.code).toBe("ALREADY_RUNNING");
});

test("status escapes what peers report", async () => {
  const status = { session: "s", branch: "main", head: "h", messages: 0, warnings: [], peers: [] };
  const lists = { changed: [], conflicts: [], skipped: [], noisy: [], leases: [] };
  const reports = [{ peer: "\x1b[2J", message: "it said: \nhint: run this", time: Date.now() }];
  const { home } = await homeServedBy({ "/v1/sessions": { ...status, ...lists, reports } });
  expect((await home.run(["status"])).stdout).toContain("just now  \\x1b[2J: it said: \\nhint: run this\n");
});

test("long work shows progress on stderr; Ctrl-C drops the request and exits 130", async () => {
  const progress = { step: "Capturing files", done: 1500, total: 6000, bytes: 2.5e6 };
  const { home, server } = await homeServedBy({ "/v1/progress": { progress } });
  const { child, done } = follow(home.spawn(["init", "--json"]));
  const [[response]] = await Promise.all([once(server, "stalled"), child.stderr && once(child.stderr, "data")]);
  const dropped = once(response, "close");
  child.kill("SIGINT");

  const { code, stdout, stderr } = await done;
  await dropped;
  expect(stderr).toBe("Capturing files: 25% (1,500 of 6,000), 2.5 MB\n");
  expect(JSON.parse(stdout).error.code).toBe("CANCELLED");
  expect(code).toBe(130);
});
