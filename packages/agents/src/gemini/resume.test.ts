import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, write } from "../../../../test/support/files.ts";
import type { Place } from "../integration.ts";
import { resumeChat } from "./resume.ts";

const header = { sessionId: "old", projectHash: "elsewhere", lastUpdated: "2001-01-01T00:00:00Z" };
const ask = { id: "u", type: "user", content: [{ text: "Ask" }] };
const log = (...rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function resumed(exported: string, home = tempDir()) {
  const env = { GEMINI_CLI_HOME: home };
  const place: Place = { dir: "/code/My App", global: false, userHome: "/unused", env, home: "", node: "", dist: "" };
  const { id, source, command } = resumeChat(exported, place);
  const file = "transcript" in source ? source.transcript : undefined;
  return { id, command, folder: file && dirname(file), text: file && readFileSync(file, "utf8") };
}

test("a chat gets a new id and date, and a folder that is no other project's", () => {
  const home = tempDir();
  write(home, { ".gemini/tmp/my-app/.project_root": "/other/my-app" });
  const exported = log(header, ask, { $set: { sessionId: "old" } }, { $set: { lastUpdated: header.lastUpdated } });
  const [first, second] = [resumed(exported, home), resumed(exported, home)];
  expect(first.text).not.toMatch(/"old"|elsewhere|2001-/);
  expect(first.text).toContain(log(ask));
  expect(first.command).toEqual(["gemini", "--resume", first.id]);
  expect(second.id).not.toBe(first.id);
  expect([first.folder, second.folder]).toEqual(Array(2).fill(join(home, ".gemini/tmp/my-app-1/chats")));
});

test("a single document becomes a log, and an empty chat only an id", () => {
  expect(resumed(JSON.stringify({ ...header, messages: [ask] }, null, 2)).text).toContain(`}\n${log(ask)}`);
  const { id, command, text } = resumed(log(header));
  expect([command, text]).toEqual([["gemini", "--session-id", id], undefined]);
});
