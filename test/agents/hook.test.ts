import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { findDaemon } from "@respool/client";
import { expect, test } from "vitest";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { FakeAgent } from "./fake-agent.ts";
import { pathsAt } from "./story.ts";

const HOOK = fileURLToPath(new URL("../../dist/hook.cjs", import.meta.url));
/** Long enough for a busy machine, where a test does not mean the wait to run out. */
const PATIENT = { RESPOOL_WAIT: "50000" };

async function runHook({ home }: TestHome, input: string, env: Record<string, string> = PATIENT) {
  const child = spawn(process.execPath, [HOOK, "claude-code", home], { env });
  child.stdin.end(input);
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
  expect(code).toBe(0);
  return output ? JSON.parse(output) : undefined;
}

function hooksOf(home: TestHome, { id, dir, transcript }: Pick<FakeAgent, "id" | "dir" | "transcript">) {
  const common = { session_id: id, cwd: dir, transcript_path: transcript, tool_name: "Bash", tool_use_id: "call" };
  return (event: string, env?: Record<string, string>) =>
    runHook(home, JSON.stringify({ ...common, hook_event_name: event }), env);
}

test("a hook starts the daemon, with no PATH, and records a command that failed", async () => {
  const home = new TestHome();
  const { client, dir } = await home.start();
  await home.stop();
  const agent = new FakeAgent(client, dir);
  const fire = hooksOf(home, agent);
  expect(await fire("PreToolUse")).toBeUndefined();
  write(dir, { "half.txt": "done" });
  await fire("PostToolUseFailure");
  agent.row("assistant", [{ type: "tool_use", id: "call", name: "Bash", input: {} }]);
  agent.row("user", [{ type: "tool_result", tool_use_id: "call", content: "exit 1", is_error: true }]);
  agent.flush();
  const session = (await home.connect()).session("current", { cwd: dir });
  expect([await pathsAt(session, "HEAD~1"), await pathsAt(session, "HEAD")]).toEqual([[], ["half.txt"]]);
});

test("with a stalled daemon the tool goes ahead, the user is warned once, and the gap is in the log", async () => {
  const home = new TestHome();
  const { client, dir } = await home.start();
  const agent = new FakeAgent(client, dir);
  const fire = hooksOf(home, agent);
  await agent.turn("a");
  const { pid = 0 } = (await findDaemon(home.home)) ?? {};
  expect(pid).toBeGreaterThan(0);
  process.kill(pid, "SIGSTOP");
  try {
    expect(await fire("PreToolUse", { RESPOOL_WAIT: "100" })).toEqual({
      systemMessage: expect.stringMatching(/not recording.*100 ms/),
    });
    write(dir, { "unseen.txt": "" });
    expect(await fire("PostToolUse", { RESPOOL_WAIT: "100" })).toBeUndefined();
  } finally {
    process.kill(pid, "SIGCONT");
  }
  agent.row("assistant", [{ type: "tool_use", id: "call", name: "Bash", input: {} }]);
  agent.row("user", [{ type: "tool_result", tool_use_id: "call", content: "ran" }]);
  agent.flush();
  await fire("Stop");
  agent.row("assistant", "Finished");
  agent.flush();
  const { ops } = await client.session("current", { cwd: dir }).log({ limit: 5 });
  expect(ops.map(({ kind, late }) => `${kind}${late ? " late" : ""}`).reverse()).toEqual([
    "recording.missed",
    "message.appended late",
    "message.appended late",
    "file.patched",
    "message.appended",
  ]);
});

test("outside a checkout a hook is silent, and with bad input it only warns", async () => {
  const home = new TestHome();
  const fire = hooksOf(home, { id: "a", dir: home.folder(), transcript: "/none.jsonl" });
  expect([await fire("UserPromptSubmit"), existsSync(home.home)]).toEqual([undefined, false]);
  await home.start();
  expect(await fire("UserPromptSubmit")).toBeUndefined();
  for (const input of ["", "{", "null"])
    expect(await runHook(home, input)).toEqual({ systemMessage: expect.stringContaining("failed") });
});

test("a hook ends once it has its event, though its input is never closed", async () => {
  const child = spawn(process.execPath, [HOOK, "claude-code", new TestHome().home], { env: {}, timeout: 20_000 });
  const event = { session_id: "a", cwd: "/", hook_event_name: "Stop", padding: "é}".repeat(100_000) };
  child.stdin.write(JSON.stringify(event));
  expect(await Promise.all([text(child.stdout), once(child, "exit")])).toEqual(["", [0, null]]);
});
