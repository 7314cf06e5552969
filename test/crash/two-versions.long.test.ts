import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Client as McpClient } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client, findDaemon } from "@respool/client";
import { isRunning } from "@respool/client/home";
import { VERSION } from "@respool/client/version";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { chat } from "../support/chat.ts";
import { tempDir } from "../support/files.ts";
import { CLI, TestHome } from "../support/home.ts";

/** A copy of the built package that calls itself another version. */
function install(version: string, root = tempDir(afterAll)) {
  const [dist, own] = [join(root, "dist"), dirname(CLI)];
  fs.rmSync(dist, { recursive: true, force: true });
  fs.mkdirSync(dist);
  for (const name of fs.readdirSync(own).filter((name) => /\.c?js$/.test(name)))
    fs.writeFileSync(
      join(dist, name),
      fs.readFileSync(join(own, name), "utf8").replaceAll(`"${VERSION}"`, `"${version}"`),
    );
  fs.writeFileSync(join(root, "package.json"), JSON.stringify({ type: "module", version }));
  if (!fs.existsSync(join(root, "node_modules")))
    fs.symlinkSync(join(own, "../node_modules"), join(root, "node_modules"));
  return dist;
}

const [OLD, NEW] = [install("7.9.0"), install("7.10.0")];

function node(home: TestHome, cwd: string, args: string[], input = "") {
  const running = promisify(execFile)(process.execPath, args, { cwd, env: { ...home.env, RESPOOL_WAIT: "50000" } });
  running.child.stdin?.end(input);
  return running;
}

function cli(dist: string, home: TestHome, cwd: string, ...args: string[]) {
  return node(home, cwd, [join(dist, "cli.cjs"), ...args]);
}

async function serving(home: TestHome) {
  const client = new Client((await findDaemon(home.home)) ?? expect.unreachable());
  return { client, ...(await client.health()) };
}

async function startOld(dist = OLD) {
  const home = new TestHome();
  const dir = home.folder({ a: "1" });
  await cli(dist, home, dir, "init");
  return { home, dir, old: await serving(home) };
}

const WAYS_IN: Record<string, (dist: string, home: TestHome, dir: string) => Promise<void>> = {
  async command(dist, home, dir) {
    expect((await cli(dist, home, dir, "checkpoint")).stderr).toBe("");
  },
  async hook(dist, home, cwd) {
    const event = JSON.stringify({ session_id: "s", cwd, hook_event_name: "SessionStart", source: "startup" });
    expect((await node(home, cwd, [join(dist, "hook.cjs"), "claude-code", home.home], event)).stdout).toBe("");
  },
  async SDK(dist, home, dir) {
    const script = `await (await (await import(process.argv[1])).connect()).sessions()`;
    await node(home, dir, ["--input-type=module", "-e", script, join(dist, "client.js")]);
  },
  async "MCP server"(dist, home, cwd) {
    const client = new McpClient({ name: "test", version: "1" });
    const args = [join(dist, "cli.cjs"), "mcp"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: home.env }));
    const { isError } = await client.callTool({ name: "status", arguments: {} }).finally(() => client.close());
    expect(isError).toBeFalsy();
  },
};

test.each(Object.entries(WAYS_IN))("a newer %s replaces the daemon once, and an older one never", async (_, use) => {
  const { home, dir, old } = await startOld();
  await use(NEW, home, dir);
  const { pid, version, client } = await serving(home);
  expect([version, isRunning(old.pid), client.url]).toEqual(["7.10.0", false, old.client.url]);
  for (const dist of [OLD, NEW]) await use(dist, home, dir);
  expect((await serving(home)).pid).toBe(pid);
});

test("newer commands that race to replace the daemon all succeed", async () => {
  const { home, dir } = await startOld();
  const texts = [..."abcdefgh"];
  await Promise.all(texts.map((text) => cli(NEW, home, dir, "append", "--role", "user", text)));
  const { client, version } = await serving(home);
  expect([version, (await chat(client.session("current", { cwd: dir }))).sort()]).toEqual(["7.10.0", texts]);
});

test("an older daemon stays while an agent's tool runs, and the command works and warns", async () => {
  const { home, dir, old } = await startOld();
  const session = old.client.session("current", { cwd: dir });
  const { lease } = await session.lease();
  expect((await cli(NEW, home, dir, "checkpoint")).stderr).toMatch(
    /version 7\.9\.0, and this is 7\.10\.0.*tool is running/s,
  );
  await session.release(lease);
  await cli(NEW, home, dir, "status");
  expect((await serving(home)).version).toBe("7.10.0");
});

test("a daemon in the foreground is left to whoever runs it", async () => {
  const home = new TestHome();
  const child = spawn(process.execPath, [join(OLD, "cli.cjs"), "serve"], { env: home.env });
  onTestFinished(() => void child.kill());
  await once(child.stdout, "data");
  expect((await cli(NEW, home, home.root, "sessions")).stderr).toContain("`respool serve`");
  expect((await serving(home)).version).toBe("7.9.0");
});

test("a daemon whose files were installed again, under the same version, is replaced once", async () => {
  const dist = install("7.9.0", tempDir());
  const { home, dir, old } = await startOld(dist);
  await cli(OLD, home, dir, "status");
  expect((await serving(home)).pid).toBe(old.pid);
  install("7.9.0", dirname(dist));
  await cli(dist, home, dir, "status");
  const { pid } = await serving(home);
  await cli(dist, home, dir, "status");
  expect([isRunning(old.pid), (await serving(home)).pid]).toEqual([false, pid]);
});

test("a running program whose files were downgraded under it does not restart the daemon at every call", async () => {
  const { home, dir } = await startOld();
  const script = `const { connect } = await import(process.argv[1]);
    for (const _ of [1, 2, 3]) console.log((await (await connect({ script: process.argv[2] })).health()).pid);`;
  const { stdout } = await node(home, dir, [
    "--input-type=module",
    "-e",
    script,
    join(NEW, "client.js"),
    join(OLD, "daemon.js"),
  ]);
  expect(new Set(stdout.trim().split("\n")).size).toBe(1);
});
