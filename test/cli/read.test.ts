import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { git, snapshot } from "../support/files.ts";
import { type Project, World } from "./world.ts";

const world = new World();

/** The log without its ids and times. */
const story = (stdout: string) =>
  stdout
    .replace(/^[0-9a-f]{8} .+? {2}/gm, "")
    .trimEnd()
    .split("\n");

describe("a short session", () => {
  let project: Project;
  let ids: Record<string, string>;

  beforeAll(async () => {
    project = await world.project({ "a.txt": "one\n" });
    const { session, write } = project;
    const agent = { author: "agent" };
    const prompt = await session.append({ role: "user", content: "Count on.\nUp to two." });
    const input = { path: "a.txt", text: "one\ntwo\n" };
    await session.append({
      ...agent,
      role: "assistant",
      content: [{ type: "tool-call", id: "c", name: "write", input }],
    });
    write({ "a.txt": input.text });
    const content = [{ type: "tool-result", id: "c", content: "disk is slow", isError: true } as const];
    await session.append({ ...agent, role: "tool", content });
    const good = await session.checkpoint({ label: "good" });
    await session.append({ role: "user", content: "A bad idea." });
    await session.rewind({ to: "good" });
    const patched = (await session.log()).ops.find((op) => op.kind === "file.patched");
    ids = { prompt: prompt.op, good: good.op, patched: `${patched?.id}` };
  });

  test("log tells the story, newest first, without what was rewound", async () => {
    expect(story((await project.run(["log"])).stdout)).toEqual([
      `dev    rewind      to ${ids.good.slice(0, 8)}: 1 message removed`,
      "dev    checkpoint  good",
      "agent  tool error  disk is slow",
      "agent  files       M a.txt",
      'agent  assistant   write({"path":"a.txt","text":"one\\ntwo\\n"})',
      "dev    user        Count on. Up to two.",
      "dev    start",
    ]);
  });

  test("log --all -n has the newest ops, rewound or not, by ids that work as refs", async () => {
    const { stdout } = await project.run(["log", "--all", "-n", "2"]);
    const [, second, ...rest] = stdout.trimEnd().split("\n");
    expect(rest).toEqual([]);
    expect((await project.json(["show", second.slice(0, 8)])).preview).toBe("A bad idea.");
  });

  test("show prints a message in full, and the diff of a file change", async () => {
    const message = (await project.run(["show", ids.prompt])).stdout;
    expect(message).toMatch(new RegExp(`^op ${ids.prompt}\n`));
    expect(message).toMatch(/\nAuthor: +dev\n[\s\S]*\n\n {4}Count on\.\n {4}Up to two\.\n$/);
    expect((await project.run(["show", ids.patched])).stdout).toMatch(/\n@@ -1 \+1,2 @@\n one\n\+two\n$/);
  });

  test("context is readable, or JSON when a format is named", async () => {
    const { stdout } = await project.run(["context"]);
    expect(stdout.replace(/^[0-9a-f]{8} /gm, "")).toBe(`user (dev)
    Count on.
    Up to two.

assistant (agent)
    → write
      path: a.txt
      text:
        one
        two

tool (agent)
    ← error
      disk is slow
`);
    const neutral = await project.run(["context", ids.prompt, "--format", "neutral"]);
    expect(JSON.parse(neutral.stdout)).toEqual(await project.session.context({ at: ids.prompt }));
  });

  test("diff takes two refs or a range, and --stat counts", async () => {
    const [two, range, stat] = await Promise.all([
      project.run(["diff", ids.prompt, "good"]),
      project.run(["diff", `${ids.prompt}..good`]),
      project.run(["diff", ids.prompt, "--stat"]),
    ]);
    expect(two.stdout).toContain("\n+two\n");
    expect(range.stdout).toBe(two.stdout);
    expect(stat.stdout).toBe(" a.txt | 1 +\n 1 file changed, 1 insertion(+), 0 deletions(-)\n");
  });

  test("colour follows the flags, then NO_COLOR and FORCE_COLOR", async () => {
    const colored = async (flags: string[], env = {}) =>
      (await project.run(["log", ...flags], { env })).stdout.includes("\x1b[");
    const results = await Promise.all([
      colored(["--color"], { NO_COLOR: "1" }),
      colored([], { FORCE_COLOR: "1" }),
      colored(["--no-color"], { FORCE_COLOR: "1" }),
      colored([], { CI: "1" }),
    ]);
    expect(results).toEqual([true, true, false, false]);
  });

  test("sessions lists the home's, or with --here the folder's", async () => {
    const other = await world.project();
    const { stdout } = await project.run(["sessions"]);
    expect(stdout).toContain(other.dir);
    expect(stdout).toMatch(new RegExp(`^${project.session.id.slice(0, 8)} +3 messages .*${project.dir}$`, "m"));
    expect((await project.json(["sessions", "--here"])).sessions).toMatchObject([{ id: project.session.id }]);
  });
});

test("status lists what is not captured, and who runs a tool, and records nothing", async () => {
  const { dir, run, session, write } = await world.project({ kept: "", gone: "" });
  const { head } = await session.lease({ author: "agent" });
  write({ kept: "edited", new: "" });
  rmSync(join(dir, "gone"));

  const { stdout } = await run(["status"]);
  expect(stdout).toContain(`On branch main at ${head.slice(0, 8)}, with 0 messages\n`);
  expect(stdout).toContain("Running a tool:\n  agent\n");
  expect(stdout).toContain("  D gone\n  M kept\n  A new\n");
  expect((await session.log()).head).toBe(head);
});

test("git apply accepts diff, whatever the bytes and the colour settings", async () => {
  const before = { "crlf.txt": "a\r\nb\r\n", "no newline.txt": "x", "gone.txt": "bye\n", "run.sh": "" };
  const after = {
    "crlf.txt": "a\r\n\x1b[31mc\r\n",
    "no newline.txt": "y\u2028",
    "資料/latin1.txt": Buffer.from("caf\xe9\n", "latin1"),
    "image.bin": Buffer.from([0, 255, 1, 254]),
    "big.txt": "a line of text\n".repeat(40_000),
  };
  const { dir, run, write } = await world.project(before);
  write(after);
  rmSync(join(dir, "gone.txt"));
  chmodSync(join(dir, "run.sh"), 0o755);
  const { stdout: patch } = await run(["diff"], { env: { FORCE_COLOR: "1" } });

  const copy = world.folder(before);
  git(copy, "apply", join(world.folder({ patch }), "patch"));
  expect(snapshot(copy)).toEqual(snapshot(dir));
});

test("recorded text never comes out with its control characters live", async () => {
  const hostile = "\x1b]0;title\x07\x9b2J\u202e";
  const { run, session, write } = await world.project();
  write({ [`old${hostile}`]: hostile });
  await session.append({ role: "user", content: hostile, author: "\u202eauthor" });
  write({ [`new${hostile}`]: hostile });

  const commands = [
    ["log"],
    ["show"],
    ["context"],
    ["context", "--json"],
    ["status"],
    ["diff", "--color"],
    ["show", hostile],
  ];
  for (const { stdout, stderr } of await Promise.all(commands.map((args) => run(args)))) {
    const printed = stdout + stderr;
    expect(printed).toContain("title");
    for (const live of ["\x1b]", "\x07", "\x9b", "\u202e"]) expect(printed).not.toContain(live);
  }
});

describe("a long session", () => {
  const MESSAGES = 1050;
  let project: Project;

  beforeAll(async () => {
    project = await world.project();
    for (let at = 1; at <= MESSAGES; at++) {
      await project.session.append({ role: "user", content: `message ${at} ${"x".repeat(200)}` });
    }
  });

  test("log goes through every page, and all of it arrives", async () => {
    const [{ ops, next }, { stdout }] = await Promise.all([project.json(["log"]), project.run(["log"])]);
    expect(new Set(ops.map((op) => op.id)).size).toBe(MESSAGES + 1);
    expect(next).toBeNull();
    expect(stdout.match(/^\w{8}/gm)).toEqual(ops.map((op) => op.id.slice(0, 8)));
  });

  test("log -n stops inside a later page", async () => {
    expect((await project.json(["log", "-n", "1001"])).ops.at(-1).preview).toMatch(/^message 50 /);
  });

  test("a reader that leaves early is no error", async () => {
    const running = world.start(["log"], { cwd: project.dir });
    running.child.stdout?.destroy();
    expect(await running.done).toMatchObject({ code: 0, stderr: "" });
  });
});
