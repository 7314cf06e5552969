import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMANDS } from "../../apps/cli/src/commands/index.ts";
import { addCommands, rootCommand } from "../../apps/cli/src/program.ts";
import { twoTurns } from "./two-turns.ts";
import { World } from "./world.ts";

const world = new World();

test.concurrent.each([
  [["rewind", "nonesuch"], 1, "UNKNOWN_REF"],
  [["rewind", "HEAD~9"], 1, "UNKNOWN_REF"],
  [["show", "../../status"], 1, "UNKNOWN_REF"],
  [["undo"], 1, "NOTHING_TO_UNDO"],
  [["status", "--session", "nonesuch"], 1, "UNKNOWN_SESSION"],
  [["checkpoint", "HEAD"], 1, "BAD_REQUEST"],
  [["materialize", "HEAD", "."], 1, "FOLDER_NOT_EMPTY"],
  [["share", "--revoke", "nonesuch"], 1, "NOT_FOUND"],
  [["sync", "--forget", "nonesuch"], 1, "NOT_FOUND"],
  [["join", "nonesuch", "copy"], 1, "BAD_INVITE"],
  [["resolve", "a.txt"], 1, "NO_CONFLICT"],
  [["share", "--list", "--read-only"], 2, "USAGE"],
  [["share", "--base", "example.com"], 2, "USAGE"],
  [["rewind"], 2, "USAGE"],
  [["rewind", "HEAD", "--only", "both"], 2, "USAGE"],
  [["append", "no role"], 2, "USAGE"],
  [["log", "-n", "many"], 2, "USAGE"],
  [["diff", "HEAD~1..HEAD", "HEAD"], 2, "USAGE"],
  [["merge", "nonesuch"], 1, "UNKNOWN_REF"],
  [["log", "--branch", "nonesuch"], 1, "UNKNOWN_BRANCH"],
  [["rebase", "--plan", "nonesuch"], 1, "READ_FAILED"],
  [["task", "wait", "nonesuch"], 1, "UNKNOWN_TASK"],
  [["rebase", "-i", "HEAD~1"], 2, "USAGE"],
  [["switch", "main", "--branch", "main"], 2, "USAGE"],
  [["compact", "--to", "lots"], 2, "USAGE"],
  [["task"], 2, "USAGE"],
  [["run"], 2, "USAGE"],
  [["nonesuch"], 2, "USAGE"],
])("%j exits %d with %s as its one JSON value, and changes nothing", async (args, code, errorCode) => {
  const { run, session, state } = await twoTurns(world);
  const before = [await state(), await session.log({ all: true })];
  const result = await run([...args, "--json"]);

  const words = expect.stringMatching(/\w/);
  expect(JSON.parse(result.stdout)).toEqual({ error: { code: errorCode, message: words, hint: words } });
  expect(result).toMatchObject({ code, stderr: "" });
  expect([await state(), await session.log({ all: true })]).toEqual(before);
});

test("an ambiguous prefix names the candidates", async () => {
  const { run, session } = await world.project();
  const seen = new Map<string, string>();
  let pair: string[] = [];
  while (pair.length === 0) {
    const { op } = await session.append({ role: "user", content: `${seen.size}` });
    const twin = seen.get(op.slice(0, 4));
    if (twin) pair = [twin, op];
    seen.set(op.slice(0, 4), op);
  }

  const { code, stderr } = await run(["rewind", pair[0].slice(0, 4)]);
  expect(code).toBe(1);
  for (const part of ["AMBIGUOUS_REF", ...pair.map((id) => id.slice(0, 8))]) expect(stderr).toContain(part);
  expect((await session.log({ limit: 1 })).head).toBe(pair[1]);
});

test("outside every checkout, the error goes to stderr and names `respool init`", async () => {
  const { code, stdout, stderr } = await world.run(["checkpoint"], { cwd: world.folder() });
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^error: .*\[NO_CHECKOUT\]\nhint: .*respool init/);
});

test("an argument that only the daemon can refuse still points to the command's help", async () => {
  const { json } = await world.project();
  const { error } = await json(["checkpoint", "two\nlines"]);
  expect(error).toMatchObject({ code: "BAD_REQUEST", hint: expect.stringContaining("`respool checkpoint --help`") });
});

test("a mistyped command gets a suggestion", async () => {
  expect(await world.run(["rewnd"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean rewind?"),
  });
});

test("help lists every command, and a command's help has its examples", async () => {
  const { stdout } = await world.run(["--help"]);
  for (const { name } of COMMANDS) expect(stdout).toMatch(new RegExp(`^ {2}${name} +\\w`, "m"));
  expect((await world.run(["rewind", "--help"])).stdout).toMatch(/\nExamples:\n {2}respool rewind/);
});

test("every example is a command line that parses", async () => {
  const examples = [...(await addCommands(rootCommand())).values()].map((definition) => definition.examples);
  expect(examples.filter((list) => list.length === 0)).toEqual([]);
  for (const [example] of examples.flat()) {
    // Ours may be an argument of another program.
    const words =
      example
        .replace(/^(?!respool ).* -- /, "")
        .replace(/ [<>] .*/, "")
        .match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    const root = rootCommand();
    await addCommands(root);
    expect(() => root.parse(words.slice(1), { from: "user" }), example).not.toThrow();
  }
});

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  expect((await world.run(["--version"])).stdout).toBe(`respool ${version}\n`);
});
