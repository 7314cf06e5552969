import { expect, test } from "vitest";
import { read } from "../support/files.ts";
import { AGENTS, desk, exported, said } from "./desk.ts";
import { SAMPLES, text } from "./rows.ts";

const { home, load } = desk();

test.each(SAMPLES)("an unchanged session goes back to $format byte for byte", async ({ format, content }) => {
  const { at } = await load(content);
  await at.checkpoint();
  expect(await exported(at, format)).toBe(content);
});

test.each(SAMPLES)("$format keeps its records for a prefix, and new rows go on from them", async (sample) => {
  const { at } = await load(sample.content);
  await at.rewind({ to: "HEAD~1" });
  await at.append({ role: "user", content: "more" });
  const file = await exported(at, sample.format);
  expect(file.startsWith(sample.content.slice(0, sample.content.lastIndexOf("read ") + 8))).toBe(true);
  const back = await load(file);
  expect([back.warnings, await said(back.at)]).toEqual([[], [...sample.said.slice(0, -1), "user: more"]]);
});

test.each(SAMPLES)("a point between a call and its result closes the call, in $format", async ({ format, content }) => {
  const { at } = await load(content);
  const back = await load(await exported(at, format, (await at.context()).messages[1]?.op));
  expect((await said(back.at)).at(-1)).toMatch(/^tool: Interrupted/);
});

test.each(SAMPLES)("a dropped message is not in the file for $format", async (sample) => {
  const { at } = await load(sample.content);
  const [ask, call] = (await at.context()).messages;
  await at.drop({ range: `${ask?.op}..${call?.op}` });
  expect(await said((await load(await exported(at, sample.format))).at)).toEqual(["user: ask", "assistant: done"]);
});

test.each(AGENTS)("any conversation is written for %s, and reads back the same", async (format) => {
  const { session } = await home.start();
  const image = { type: "image", mediaType: "image/png", data: "AAAA" };
  const messages = [
    { role: "system", content: [text("Be brief.")] },
    { role: "user", content: [text("look"), image] },
    { role: "assistant", content: [text("on it"), { type: "tool-call", id: "a", name: "read", input: { path: "a" } }] },
    { role: "tool", content: [{ type: "tool-result", id: "a", content: [text("seen"), image] }] },
    { role: "assistant", content: [text("done")] },
  ];
  for (const message of messages) await session.append(message as Parameters<typeof session.append>[0]);
  const back = await load(await exported(session, format));
  expect(back.format).toBe(format);
  expect((await back.at.context()).messages.map(({ role, content }) => ({ role, content }))).toEqual(messages);
});

test("the commands import, print, and replace a file only when told to", async () => {
  const [{ content }] = SAMPLES;
  const cwd = home.folder({ chat: content, taken: "mine" });
  expect(await home.json(["import", "chat"], { cwd })).toMatchObject({ warnings: [], added: 4 });
  const args = ["export", "--format", "pi"];
  expect((await home.run(args, { cwd })).stdout).toBe(content);
  expect((await home.json([...args, "-o", "taken"], { cwd })).error.code).toBe("IN_THE_WAY");
  expect(read(cwd, "taken")).toBe("mine");
  await home.run([...args, "-o", "taken", "--force"], { cwd });
  expect(read(cwd, "taken")).toBe(content);
});
