import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Place } from "../integration.ts";
import { claudeCodeHook as hook } from "./hook.ts";
import { claudeCode } from "./integration.ts";

const momentsOf = (event: string, more = {}) =>
  hook.momentsOf({ session_id: "s", cwd: "/w", transcript_path: "/p/s.jsonl", hook_event_name: event, ...more });
const tool = { tool_name: "mcp__db__dump", tool_use_id: "t" };

function somewhere(): Place {
  const root = mkdtempSync(join(tmpdir(), "respool-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const env = { CLAUDE_CONFIG_DIR: root };
  return { dir: "/my.work", global: true, userHome: "/nobody", env, home: "/h", node: "/node", dist: "/dist" };
}

test.each([
  ["SessionStart", { source: "resume" }, ["start"]],
  ["SessionStart", { source: "compact" }, ["rows"]],
  ["UserPromptSubmit", {}, ["prompt all"]],
  ["PreToolUse", tool, ["before"]],
  ["PreToolUse", { tool_name: "Read" }, []],
  ["PostToolUseFailure", tool, ["after all"]],
  ["PostToolUseFailure", { ...tool, is_interrupt: true }, ["after", "end"]],
  ["SubagentStop", { agent_id: "a", agent_type: "" }, []],
  ["SessionEnd", {}, ["end"]],
  ["Notification", {}, []],
])("%s with %j reports %j", (event, more, expected) => {
  expect(momentsOf(event, more).map(({ event, tell }) => [event, tell].join(" ").trim())).toEqual(expected);
});

test("a subagent reports its own transcript", () => {
  expect(momentsOf("PreToolUse", { ...tool, agent_id: "a" })).toMatchObject([
    { id: "s", subagent: "a", transcript: join("/p/s/subagents/agent-a.jsonl"), call: { id: "t" } },
  ]);
});

test("an event with no session is refused", () => {
  expect(() => momentsOf("Stop", { session_id: 7 })).toThrow("no session_id");
});

test("a notice goes to the model, and a warning to the user", () => {
  const input = { hook_event_name: "PostToolUse" };
  expect(hook.output(input, {})).toBeUndefined();
  expect(hook.output(input, { warning: "w" })).toEqual({ systemMessage: "w" });
  expect(hook.output(input, { notice: "n" })).toEqual({
    hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: "n" },
  });
});

test("resume writes one linked main conversation under a new id, which is no run of the agent", async () => {
  const place = somewhere();
  const rows = [
    { type: "queue-operation", content: "Queued" },
    { type: "user", uuid: "u", parentUuid: null, isSidechain: true, agentId: "a", cwd: "/old", sessionId: "old" },
    { type: "last-prompt", leafUuid: "u" },
    { type: "assistant", message: { content: "Hello" } },
  ];
  const { id, source, command } = await claudeCode.resume(rows.map((row) => JSON.stringify(row)).join("\n"), place);
  const transcript = join(`${place.env.CLAUDE_CONFIG_DIR}/projects/-my-work/${id}.jsonl`);
  expect([source, command]).toEqual([{ transcript }, ["claude", "--resume", id]]);
  expect(
    readFileSync(transcript, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { type: "user", uuid: "u", parentUuid: null, isSidechain: false, cwd: "/my.work", sessionId: id },
    { ...rows[3], uuid: expect.any(String), parentUuid: "u", sessionId: id },
  ]);
  expect(claudeCode.lastRun(place)).toBeUndefined();
  utimesSync(transcript, 1.5, 1.5);
  expect(claudeCode.lastRun(place)).toBe(1500);
});

test("resume with no messages only chooses the id", async () => {
  const place = somewhere();
  const { id, command } = await claudeCode.resume("", place);
  expect(command).toEqual(["claude", "--session-id", id]);
  expect(existsSync(`${place.env.CLAUDE_CONFIG_DIR}/projects`)).toBe(false);
});

test("doctor notices that hooks are switched off, unless the folder switches them on", () => {
  const { env, ...rest } = somewhere();
  const place = { ...rest, env, dir: `${env.CLAUDE_CONFIG_DIR}/work` };
  writeFileSync(`${env.CLAUDE_CONFIG_DIR}/settings.json`, '{"disableAllHooks": true}');
  expect(claudeCode.checks?.(place)).toMatchObject([{ status: "failed" }]);
  mkdirSync(`${place.dir}/.claude`, { recursive: true });
  writeFileSync(`${place.dir}/.claude/settings.local.json`, '{"disableAllHooks": false}');
  expect(claudeCode.checks?.(place)).toEqual([]);
});
