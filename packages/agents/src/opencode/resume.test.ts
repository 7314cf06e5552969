import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, tempDir, write } from "../../../../test/support/files.ts";
import { resumeSession } from "./resume.ts";

const messages = [
  { info: { id: "msg_1", sessionID: "ses_old", role: "user" }, parts: [{ id: "prt_1", messageID: "msg_1" }] },
  { info: { id: "msg_2", sessionID: "ses_old", role: "assistant", parentID: "msg_1" }, parts: [] },
];
const exported = JSON.stringify({ info: { id: "ses_old", parentID: "ses_older", title: "Work" }, messages });

/** `script` is run as `opencode`. */
function placeWith(script?: string) {
  const dir = tempDir();
  if (script) write(dir, { opencode: `#!/bin/sh\n${script}\n` });
  if (script) chmodSync(join(dir, "opencode"), 0o700);
  return { dir, global: false, userHome: dir, env: { PATH: dir }, home: "", node: "", dist: "" };
}

test("OpenCode is given a copy with new ids, which still refer to each other", async () => {
  const place = placeWith('/bin/cat "$2" > given.json; /bin/cat given.json');
  const { id, source, command } = await resumeSession(exported, place);
  const text = read(place.dir, "given.json");
  expect(text).not.toMatch(/ses_old|"msg_\d"|"prt_1"/);
  const [ask, reply] = JSON.parse(text).messages;
  expect([reply.info.parentID, ask.parts[0].messageID, ask.parts[0].sessionID]).toEqual([ask.info.id, ask.info.id, id]);
  expect(source).toEqual({ rows: [ask, reply].map((row) => JSON.stringify(row)) });
  expect(command).toEqual(["opencode", "--session", id]);
});

test("an OpenCode that is missing, or that refuses, is an error", async () => {
  await expect(resumeSession(exported, placeWith())).rejects.toThrow(/not on PATH/);
  await expect(resumeSession(exported, placeWith("echo Cannot read"))).rejects.toThrow(/Cannot read/);
});
