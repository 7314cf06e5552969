import { expect, test } from "vitest";
import { twoTurns } from "./two-turns.ts";
import { World } from "./world.ts";

const world = new World();

test("rewind moves chat and files; undo and redo step back and forward", async () => {
  const { run, json, first, state } = await twoTurns(world);
  const { stdout } = await run(["rewind", first.slice(0, 8)]);
  expect(stdout).toContain(
    `Rewound chat and files to ${first.slice(0, 8)}: 2 messages removed, 1 file changed.\n  M a.txt\n`,
  );
  expect(stdout).toContain("`respool undo`");
  expect(await state()).toEqual({ chat: ["first"], file: "0" });

  expect((await run(["undo"])).stdout).toMatch(/^Undid the rewind to \w{8}: 2 messages restored, 1 file changed\./);
  expect(await state()).toEqual({ chat: ["first", "second", "done"], file: "2" });

  expect(await json(["redo"])).toMatchObject({ changed: [{ path: "a.txt" }] });
  expect(await state()).toEqual({ chat: ["first"], file: "0" });
  expect((await json(["redo"])).error.code).toBe("NOTHING_TO_REDO");
});

test.each([
  [["--before"], { chat: ["first"], file: "1" }],
  [["--only", "files"], { chat: ["first", "second", "done"], file: "1" }],
  [["--only", "chat"], { chat: ["first", "second"], file: "2" }],
  [["--dry-run"], { chat: ["first", "second", "done"], file: "2" }],
])("rewind HEAD~1 %j", async (flags, expected) => {
  const { run, state } = await twoTurns(world);
  const { code, stdout } = await run(["rewind", "HEAD~1", ...flags]);
  expect(code).toBe(0);
  expect(stdout.startsWith("Would rewind")).toBe(flags[0] === "--dry-run");
  expect(await state()).toEqual(expected);
});

test("another session's work stops a rewind until --exact", async () => {
  const { dir, run, session, first, state, write } = await twoTurns(world);
  const other = world.client.session((await world.client.init({ dir })).session);
  write({ "a.txt": "theirs" });
  await other.checkpoint();

  const args = ["rewind", first, "--session", session.id];
  const refused = await run(args);
  expect(refused).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/OTHERS_WORK[\s\S]*--exact/) });
  expect((await state()).file).toBe("theirs");
  await run([...args, "--exact"]);
  expect(await state()).toEqual({ chat: ["first"], file: "0" });
});

test("with several agents running and nobody to ask, a rewind is refused", async () => {
  const { dir, json, session, state } = await twoTurns(world);
  await session.lease({ author: "one" });
  await world.client.session((await world.client.init({ dir })).session).lease({ author: "two" });
  expect((await json(["rewind", "HEAD"])).error.code).toBe("AMBIGUOUS_SESSION");
  expect((await state()).file).toBe("2");
});
