import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { follow } from "./running.ts";
import { type Project, World } from "./world.ts";

const world = new World();

const sh = (script: string) => ["run", "--", "sh", "-c", script];

async function lastResult({ session }: Project) {
  return (await session.context()).messages.at(-1)?.content[0];
}

test("run records the call, its result and its changes, and credits earlier changes to outside", async () => {
  const { dir, session } = await world.project();
  write(dir, { "sub/by-hand": "" });
  const script = "cat > made; echo out; echo err >&2";
  const result = await world.run(["-C", join(dir, "sub"), "--author", "agent", ...sh(script)], { input: "piped" });
  expect(result).toMatchObject({ code: 0, stdout: "out\n", stderr: "err\n" });
  expect(read(dir, "sub/made")).toBe("piped");

  const [call, reply] = (await session.context()).messages;
  expect(call).toMatchObject({
    role: "assistant",
    content: [{ type: "tool-call", input: { command: `sh -c '${script}'` } }],
  });
  const content = expect.stringMatching(/^(out\nerr|err\nout)\n$/);
  expect(reply).toMatchObject({ role: "tool", content: [{ type: "tool-result", id: call.content[0].id, content }] });
  const patches = (await session.log()).ops.filter((op) => op.kind === "file.patched");
  expect(patches.map((op) => `${op.author} ${op.files?.first[0].path}`)).toEqual([
    "agent sub/made",
    "outside sub/by-hand",
  ]);
  expect((await session.status()).leases).toEqual([]);
});

test("the command's words are its own: no shell reads them, and neither does respool", async () => {
  const { run } = await world.project();
  expect((await run(["run", "echo", "$HOME", "*", "--json", "-C"])).stdout).toBe("$HOME * --json -C\n");
});

test.each([
  [sh("printf no; exit 3"), 3, "no\n[exit code 3]"],
  [sh("kill -KILL $$"), 137, "[exit code 137]"],
  [["run", "--", "nonesuch-program"], 127, "nonesuch-program: command not found\n[exit code 127]"],
  [["run", "--", "./plain"], 126, expect.stringContaining("cannot run it")],
])("%j exits %d, recorded as an error", async (args, code, content) => {
  const project = await world.project({ plain: "" });
  expect((await project.run(args)).code).toBe(code);
  expect(await lastResult(project)).toMatchObject({ content, isError: true });
});

test("with --json the command's output goes to stderr", async () => {
  const { run } = await world.project();
  const { code, stdout, stderr } = await run(["--json", ...sh("echo hi > /dev/stdout; touch a; exit 4")]);
  expect(JSON.parse(stdout)).toMatchObject({ exitCode: 4, changed: [{ path: "a" }] });
  expect({ code, stderr }).toEqual({ code: 4, stderr: "hi\n" });
});

test("long output all comes through, and its start and end are recorded", async () => {
  const project = await world.project();
  const { stdout } = await project.run(["run", "--", "seq", "500000"]);
  expect(stdout.split("\n")).toHaveLength(500_001);
  const { content } = await lastResult(project);
  expect(content).toMatch(/^1\n2\n[\s\S]*bytes left out[\s\S]*\n500000\n$/);
  expect(content.length).toBeLessThan(40_000);
});

test("a closed pipe ends the command as it would without respool", async () => {
  const project = await world.project();
  const running = world.start(["run", "--", "yes"], { cwd: project.dir });
  await running.printed("y\n");
  running.child.stdout?.destroy();
  expect((await running.done).code).not.toBe(0);
  expect(await lastResult(project)).toMatchObject({ type: "tool-result", isError: true });
});

test("a process left in the background does not hold run up", async () => {
  const { run } = await world.project();
  const { code, stdout } = await run(sh("sleep 120 & echo $!"));
  expect(process.kill(Number(stdout))).toBe(true);
  expect(code).toBe(0);
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s reaches the command, and the result is still recorded", async (signal, code) => {
  const project = await world.project();
  const running = world.start(sh("echo ready; exec sleep 120"), { cwd: project.dir });
  await running.printed("ready");
  expect((await project.session.status()).leases).toHaveLength(1);
  running.child.kill(signal);

  expect((await running.done).code).toBe(code);
  expect(await lastResult(project)).toMatchObject({ content: `ready\n[exit code ${code}]` });
  expect((await project.session.status()).leases).toEqual([]);
});

test("outside a checkout the command is not run", async () => {
  const dir = world.folder();
  expect((await world.json(["run", "touch", "ran"], { cwd: dir })).error.code).toBe("NO_CHECKOUT");
  expect(existsSync(join(dir, "ran"))).toBe(false);
});

test("the result goes to the session of the call, though another starts and the daemon is killed", async () => {
  const home = new TestHome();
  const { client, dir, id } = await home.start();
  const running = follow(home.spawn(sh("echo ready; read go; touch late; exit 5"), { cwd: dir }));
  await running.printed("ready");
  await client.init({ dir });
  await home.kill();
  running.type("\n");

  expect(await running.done).toMatchObject({ code: 5, stderr: "" });
  const { ops } = await (await home.connect()).session(id).log();
  expect(ops.slice(0, 2)).toMatchObject([{ role: "tool", isError: true }, { files: { first: [{ path: "late" }] } }]);
});

test("a result that cannot be recorded is reported, with the command's exit code", async () => {
  const home = new TestHome();
  const { dir } = await home.start();
  const running = follow(home.spawn(sh("echo ready; read go; exit 5"), { cwd: dir }));
  await running.printed("ready");
  await home.kill();
  write(home.home, { "config.json": "{" });
  running.type("\n");
  expect(await running.done).toMatchObject({ code: 5, stderr: expect.stringContaining("its result was not recorded") });
});
