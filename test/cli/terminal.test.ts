import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { read } from "../support/files.ts";
import { twoTurns } from "./two-turns.ts";
import { World } from "./world.ts";

const world = new World();
const [DOWN, END, ENTER, CTRL_C] = ["\x1b[B", "\x1b[F", "\r", "\x03"];

// Only util-linux's `script` passes on an exit code.
describe.runIf(process.platform === "linux")("on a terminal", () => {
  test("the picker shows what each point would change, and rewinds once confirmed", async () => {
    const { dir, state } = await twoTurns(world);
    const { printed, type, done } = world.onTerminal(["rewind"], { cwd: dir });
    await printed(": no change.");
    type(DOWN);
    await printed("1 message removed, 1 file changed.");
    await printed("M a.txt");
    type("b");
    await printed("2 messages removed, 1 file changed.");
    type(ENTER);
    await printed("Rewind?");
    expect((await state()).file).toBe("2");
    type(ENTER);

    expect((await done).code).toBe(0);
    expect(await state()).toEqual({ chat: ["first"], file: "1" });
  });

  test("leaving the picker changes nothing, and gives the screen back", async () => {
    const { dir, session, write } = await twoTurns(world);
    write({ "not-captured": "" });
    const before = await session.log({ all: true });
    const { printed, type, done } = world.onTerminal(["rewind"], { cwd: dir });
    await printed("D not-captured");
    type(CTRL_C);

    expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining("\x1b[?25h\x1b[?1049l") });
    expect(await session.log({ all: true })).toEqual(before);
  });

  test("the picker reads a long session only as far as it is scrolled", async () => {
    const { dir, session } = await world.project();
    for (let at = 1; at <= 220; at++) await say(session, `message ${at}`);
    const { printed, type, done } = world.onTerminal(["rewind", "--dry-run"], { cwd: dir });
    await printed("1 of 200+");
    type(END);
    await printed("200 of 221,");
    type(DOWN + ENTER);
    await printed("Would rewind");
    expect((await done).stdout).toContain("200 messages removed");
  });

  test("a picked rewind is refused if the session moves before the answer", async () => {
    const { dir, session } = await twoTurns(world);
    const { printed, type, done } = world.onTerminal(["rewind"], { cwd: dir });
    await printed("which point?");
    type(DOWN + ENTER);
    await printed("Rewind?");
    await say(session, "meanwhile");
    type("y");

    expect(await done).toMatchObject({ code: 1, stdout: expect.stringContaining("HEAD_MOVED") });
    expect(await chat(session)).toHaveLength(4);
  });

  test.each([
    [DOWN + DOWN + ENTER, 0, "0"],
    [ENTER, 130, "theirs"],
  ])("it asks which session, and whether to take back the other's work: %j", async (answer, code, file) => {
    const { dir, session, first, write } = await twoTurns(world);
    await session.lease({ author: "one" });
    const other = world.client.session((await world.client.init({ dir })).session, { author: "two" });
    await other.lease();
    write({ "a.txt": "theirs" });
    await other.checkpoint();

    const { printed, type, done } = world.onTerminal(["rewind", first], { cwd: dir });
    await printed("running: one");
    type(DOWN + ENTER);
    await printed("by two");
    await printed("Rewind all the same?");
    type(answer);
    expect((await done).code).toBe(code);
    expect(read(dir, "a.txt")).toBe(file);
  });

  test("log is coloured, cut to the width and paged; a missing pager loses nothing", async () => {
    const { dir, session } = await world.project();
    await say(session, "word ".repeat(40));
    const log = async (PAGER: string, ...flags: string[]) =>
      (await world.onTerminal(["log", ...flags], { cwd: dir, env: { PAGER } }).done).stdout;
    const pager = "sed 's/^/paged /'";
    const [paged, missing, direct] = await Promise.all([log(pager), log("nonesuch"), log(pager, "--no-pager")]);

    expect(direct).toContain("\x1b[33m");
    expect(stripVTControlCharacters(direct)).toMatch(/^.{99}…\r\n/);
    expect(missing).toBe(direct);
    expect(paged).toBe(direct.replace(/^(?=.)/gm, "paged "));
  });
});
