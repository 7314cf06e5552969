import { mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { install } from "../install/install.ts";
import type { Place } from "../integration.ts";
import { codexHook as hook } from "./hook.ts";
import { codex } from "./integration.ts";

const momentsOf = (event: string, more = {}) =>
  hook.momentsOf({ session_id: "s", cwd: "/w", hook_event_name: event, ...more });
const header = (payload: object) => JSON.stringify({ type: "session_meta", payload });
const item = (payload: object) => JSON.stringify({ type: "response_item", payload });
/** Spaced and escaped as `JSON.stringify` would not. */
const SAID = '{"type": "response_item", "payload": {"role": "user", "content": "\\u00e9", "n": 1.0}}';

function somewhere() {
  const root = mkdtempSync(join(tmpdir(), "respool-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const place: Place = {
    dir: "/w",
    global: true,
    userHome: "/nobody",
    env: { CODEX_HOME: root },
    home: root,
    node: "/node",
    dist: "/dist",
  };
  const rollout = (id: string, ...rows: string[]) => {
    const file = join(root, `sessions/2026/01/02/rollout-${id}.jsonl`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${rows.join("\n")}\n`);
    return file;
  };
  /** A rollout that went on after it was forked, and the fork's header. */
  const forked = () => {
    const shared = [header({ id: "base" }), SAID];
    rollout("base", ...shared, item({ role: "user", content: "Later" }));
    const history_base = { thread_id: "base", end_byte_offset: `${shared.join("\n")}\n`.length };
    return { shared, fork: header({ id: "fork", forked_from_id: "base", history_base }) };
  };
  return { root, place, rollout, forked };
}

test.each([
  ["SessionStart", { source: "compact" }, [{ event: "rows" }]],
  ["PreToolUse", { tool_name: "view_image" }, []],
  [
    "PostToolUse",
    { tool_name: "mcp__db__dump", tool_use_id: "c" },
    [{ event: "after", call: { id: "c" }, tell: "all" }],
  ],
  [
    "SubagentStop",
    { agent_id: "a", transcript_path: "/s", agent_transcript_path: "/a" },
    [{ subagent: "a", transcript: "/a" }],
  ],
  ["Interrupt", { transcript_path: null }, [{ event: "end", maxWait: 2000 }]],
])("%s with %j reports %j", (event, more, expected) => {
  expect(momentsOf(event, more)).toMatchObject(expected);
});

test("a tool that the model did not call itself is reported as the open call that ran it", () => {
  const transcript_path = somewhere().rollout(
    "s",
    item({ type: "function_call", name: "exec_command", call_id: "old" }),
    item({ type: "function_call_output", call_id: "old" }),
    item({ type: "custom_tool_call", name: "exec", call_id: "script" }),
    item({ type: "function_call", name: "exec_command", call_id: "own" }),
  );
  const idOf = (id: string) =>
    momentsOf("PostToolUse", { transcript_path, tool_name: "Bash", tool_use_id: id })[0]?.call?.id;
  expect(["old", "inner", "own"].map(idOf)).toEqual(["script", "script", "own"]);
});

test("a fork first reports the rows that it points to", () => {
  const { rollout, forked } = somewhere();
  const { shared, fork } = forked();
  const transcript = rollout("fork", fork);
  expect(momentsOf("SessionStart", { source: "fork", transcript_path: transcript })).toMatchObject([
    { event: "start", forkOf: "base", rows: shared },
    { event: "start", transcript },
  ]);
});

test("resume writes a rollout that stands alone, with every row's bytes, or says what is missing", async () => {
  const { place, forked } = somewhere();
  const own = item({ role: "user", content: "Since" });
  const exported = `${forked().fork}\n${own}\n`;
  const { id, source, command } = await codex.resume(exported, place);
  const [first = "", ...rows] = readFileSync("transcript" in source ? source.transcript : "", "utf8").split("\n");
  expect(command).toEqual(["codex", "resume", id]);
  expect(JSON.parse(first).payload).toMatchObject({ id, cwd: "/w" });
  expect(first).not.toContain("history_base");
  expect(rows).toEqual([SAID, own, ""]);
  expect(codex.lastRun(place)).toBeUndefined();
  await expect(codex.resume(exported, somewhere().place)).rejects.toThrow("not on this machine");
});

test("the last run is the newest turn in this folder, or in one inside it", () => {
  const { place, rollout } = somewhere();
  const events = [
    ["/w", "task_complete"],
    ["/w/inner", "task_started"],
    ["/work", "task_complete"],
    ["/w", "thread_settings_applied"],
  ];
  for (const [index, [cwd, type]] of events.entries()) {
    const event = JSON.stringify({ timestamp: new Date(index + 100), type: "event_msg", payload: { type } });
    utimesSync(rollout(`${index}`, header({ cwd }), event), 0, index + 0.5);
  }
  expect(codex.lastRun(place)).toBe(101);
});

test("doctor tells hooks that were never trusted, or are disabled, from ones that have changed since", () => {
  const { root, place } = somewhere();
  const [file = ""] = install("codex", place).files;
  const events = Object.keys(JSON.parse(readFileSync(file, "utf8")).hooks);
  const keys = events.map((event) => `${file}:${event.replace(/\B[A-Z]/g, "_$&").toLowerCase()}:0:0`);
  const statusWith = (config: string[]) => {
    writeFileSync(join(root, "config.toml"), config.join("\n"));
    return codex.checks?.(place)[0]?.status;
  };
  const stale = keys.map((key) => `[hooks.state.'${key}']\ntrusted_hash = "sha256:0"`);
  expect(statusWith(stale)).toBe("warning");
  expect(statusWith(["[hooks.state]", ...keys.map((key) => `'${key}' = { trusted_hash = "sha256:0" }`)])).toBe(
    "warning",
  );
  expect(statusWith(stale.slice(1))).toBe("failed");
  expect(statusWith([...stale, "enabled = false"])).toBe("failed");
  expect(statusWith([...stale, "[features]", "hooks = false"])).toBe("failed");
});
