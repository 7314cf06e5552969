import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, write } from "../../../../test/support/files.ts";
import { geminiHook } from "./hook.ts";

const base = { session_id: "s", cwd: "/work", transcript_path: "/nowhere/chat.jsonl" };
const moments = (event: string, more = {}) => geminiHook.momentsOf({ ...base, hook_event_name: event, ...more });
const log = (...rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const reply = (id: string, second: number, name: string, args: object, result?: object) => ({
  id,
  type: "gemini",
  timestamp: new Date(second * 1000).toISOString(),
  toolCalls: [{ name, args, result }],
});

test("the notice is asked for only where the model hears it, and an opening names no file", () => {
  expect(moments("SessionStart")).toEqual([{ id: "s", cwd: "/work", event: "start" }]);
  expect(moments("BeforeAgent")).toMatchObject([{ event: "prompt", tell: "all", transcript: base.transcript_path }]);
  expect(moments("AfterTool", { tool_name: "t" })).toMatchObject([{ call: { name: "t" }, tell: "all" }]);
  expect(moments("AfterTool", { tool_response: { error: {} } })).toMatchObject([{ event: "after", tell: undefined }]);
  for (const event of ["BeforeTool", "AfterAgent", "SessionEnd"]) expect(moments(event)[0]?.tell).toBeUndefined();
  expect(moments("Notification")).toEqual([]);
  expect(() => geminiHook.momentsOf({})).toThrow(/session_id/);
});

test("the notice goes to the model, and the warning to the user", () => {
  const input = { hook_event_name: "BeforeAgent" };
  expect(geminiHook.output(input, {})).toBeUndefined();
  expect(geminiHook.output(input, { notice: "n", warning: "w" })).toEqual({
    systemMessage: "w",
    hookSpecificOutput: { hookEventName: "BeforeAgent", additionalContext: "n" },
  });
});

test("a call belongs to the subagent that waits for it", () => {
  const dir = tempDir();
  const large = { text: "é".repeat(100_000) };
  write(dir, {
    "chat.jsonl": log(reply("m", 10, "invoke_agent", {})),
    "s/killed.jsonl": log(reply("k", 5, "shell", {})),
    "s/one.jsonl": log(reply("a", 11, "write", large)),
    "s/two.jsonl": log(reply("b", 11, "shell", {}, {}), reply("c", 12, "write", { text: "two" })),
    "s/done.jsonl": log(reply("d", 11, "complete_task", {}, {}), { $set: { summary: "Done" } }),
  });
  const tool = (event: string, tool_name: string, tool_input: object) =>
    moments(event, { transcript_path: join(dir, "chat.jsonl"), tool_name, tool_input }).map(
      ({ subagent = "main", event: told }) => `${subagent} ${told}`,
    );
  expect(tool("BeforeTool", "write", large)).toEqual(["one prompt", "one before"]);
  expect(tool("BeforeTool", "write", { text: "two" })).toEqual(["two before"]);
  expect(tool("BeforeTool", "shell", {})).toEqual(["main before"]);
  expect(tool("AfterTool", "invoke_agent", {})).toEqual(["done end", "main after"]);
});
