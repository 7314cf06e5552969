import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellLine } from "@respool/model/shell-line";
import { expect, test } from "vitest";
import { CLI } from "../support/home.ts";
import { twoTurns } from "./two-turns.ts";
import { World } from "./world.ts";

const world = new World();

/** An environment whose editor is a shell script, given the file as `$1`, and whose temporary folder is its own. */
function editing(script: string) {
  const editor = join(world.folder({ "my editor": script }), "my editor");
  return { VISUAL: shellLine(["sh", editor]), EDITOR: "false", TMPDIR: world.folder() };
}

const replacing = (rule: string) => `sed '${rule}' "$1" > "$1.new" && mv "$1.new" "$1"`;

test("an editor needs no terminal, stays out of the JSON, and is asked again for a reword's text", async () => {
  const { json, state } = await twoTurns(world);
  const env = editing(`echo noise; ${replacing("1s/^pick/r/; 2s/^pick/drop/; s/^second$/# second, again/")}`);
  expect(await json(["rebase", "-i", "HEAD~2"], { env })).toMatchObject({ conflicts: [] });
  expect(await state()).toEqual({ chat: ["first", "# second, again"], file: "1" });
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test("the text to reword starts with what is squashed into it", async () => {
  const { run, state } = await twoTurns(world);
  await run(["rebase", "-i", "HEAD~2"], { env: editing(replacing("1s/^pick/r/; 2s/^pick/s/")) });
  expect(await state()).toEqual({ chat: ["first", "second\n\ndone"], file: "2" });
});

test("a message that arrives during the edit is kept, also if the plan's comments are removed", async () => {
  const { run, state } = await twoTurns(world);
  const append = shellLine([process.execPath, CLI, "append", "--role", "user", "meanwhile"]);
  await run(["rebase", "-i", "--root"], { env: editing(`${append}; ${replacing("3,$d")}`) });
  expect(await state()).toEqual({ chat: ["first", "second", "meanwhile"], file: "1" });
});

test("a plan that is refused is kept, and can be sent again", async () => {
  const { run, json, state } = await twoTurns(world);
  const { error } = await json(["rebase", "-i", "HEAD~2"], { env: editing(replacing("2s/^pick/dorp/")) });
  expect(error).toMatchObject({ code: "BAD_PLAN", message: expect.stringContaining("Line 2") });

  const [, file = ""] = /--plan (\S+)`/.exec(error.hint) ?? [];
  writeFileSync(file, readFileSync(file, "utf8").replace("dorp", "drop"));
  expect((await run(["rebase", "--plan", file])).code).toBe(0);
  expect(await state()).toEqual({ chat: ["first", "second"], file: "1" });
});

test("an editor that fails changes nothing", async () => {
  const { json, state } = await twoTurns(world);
  const env = editing(`${replacing("s/^pick/drop/")}; exit 1`);
  expect((await json(["rebase", "-i", "HEAD~2"], { env })).error.message).toContain("exit code 1");
  expect((await state()).chat).toHaveLength(3);
});

test("a printed plan can be edited and piped back", async () => {
  const { run, state } = await twoTurns(world);
  const { stdout } = await run(["rebase", "--print-plan", "HEAD~2"]);
  await run(["rebase", "-i", "HEAD~2", "--plan", "-"], { input: stdout.replace("\npick", "\nsquash") });
  expect(await state()).toEqual({ chat: ["first", "user: second\n\nassistant: done"], file: "2" });
});
