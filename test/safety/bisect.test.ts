import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedHome, type Talk } from "../conversation/talk.ts";
import { say } from "../support/chat.ts";
import { snapshot, write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { soon } from "../sync/machines.ts";

const { home, talk } = sharedHome();
const sh = (script: string) => ["sh", "-c", script];
const scratches = () => readdirSync(join(home.home, "scratch"));

/** A prompt and its change for each name, which makes a file of that name. */
async function turns({ session }: Talk, names: string[]) {
  const made: Record<string, { op: string; prompt: string }> = {};
  for (const name of names) {
    const prompt = await say(session, `make ${name}`);
    made[name] = { prompt, op: (await session.patch({ files: { [name]: { text: name } } })).op };
  }
  return made;
}

test("a bug among 200 turns of a squashed branch takes at most 10 runs, wherever it is", async () => {
  const main = await talk("start");
  await main.fork("side");
  const made = await turns(
    main,
    Array.from({ length: 200 }, (_, n) => `f${n}`),
  );
  await main.on("main", "meanwhile");
  await main.session.merge({ from: "side", squash: true });
  for (const name of ["f0", "f137", "f199"]) {
    const found = await main.session.bisect({ good: main.ops[0] ?? "", command: sh(`test ! -e ${name}`) });
    expect(found).toMatchObject(made[name] ?? []);
    expect(found.runs).toBeLessThanOrEqual(10);
  }
});

test("it follows the story, tries an older branch with the good files, and names a merge only if both sides pass", async () => {
  const main = await talk("start");
  await main.fork("side");
  const { b } = await turns(main, ["a", "b", "c"]);
  const [good = ""] = await main.on("main", "needed");
  await turns(main, ["b"]);
  await main.session.rewind({ to: good });
  await turns(main, ["d"]);
  const { op } = await main.session.merge({ from: "side" });
  expect(await main.session.bisect({ good, command: sh("test -e needed -a ! -e b") })).toMatchObject(b ?? []);
  expect(await main.session.bisect({ good, command: sh("test ! -e c -o ! -e d") })).toMatchObject({ op });
});

test("a merge that was undone is no suspect, and a replayed change keeps its prompt", async () => {
  const main = await talk("start");
  const { session } = main;
  const request = { good: main.ops[0] ?? "", command: sh("test ! -e bug") };
  await main.fork("side");
  await turns(main, ["bug", "after"]);
  await main.on("main");
  await session.merge({ from: "side" });
  await say(session, "no good");
  await session.undo();
  const { bug } = await turns(main, ["bug", "other"]);
  expect(await session.bisect(request)).toMatchObject(bug ?? []);

  await main.fork("picked", "", request.good);
  await session.pick({ range: `${request.good}..side` });
  expect(await session.bisect(request)).toMatchObject({ promptText: "make bug", changed: [{ path: "bug" }] });
});

test("skips are stepped round or reported, and a wrong request is an error", async () => {
  const main = await talk("start");
  const { session } = main;
  const made = await turns(main, [..."abcdef"]);
  const good = main.ops[0] ?? "";
  const skipC = "test -e c -a ! -e d && exit 125;";
  expect(await session.bisect({ good, command: sh(`${skipC} test ! -e e`) })).toMatchObject(made.e ?? []);
  expect(await session.bisect({ good, command: sh(`${skipC} test ! -e d`) })).toMatchObject({
    op: null,
    candidates: [{ id: made.c?.op }, { id: made.d?.op }],
  });
  await refusal(main, "BAD_RANGE", () => session.bisect({ good: "HEAD", bad: good, command: ["true"] }));
  const errors = { true: "passes at HEAD", false: "should be good", "no-such-program": "could not start" };
  for (const [program, said] of Object.entries(errors))
    expect(
      (await refusal(main, "BISECT_FAILED", () => session.bisect({ good, command: [program] }))).message,
    ).toContain(said);
});

test("each run gets clean files, dependencies and the caller's environment, and the checkout is left alone", async () => {
  const main = await talk("start", { "lib/kept": "1", "node_modules/dep/index": "dep" });
  const { dir, session } = main;
  symlinkSync("../lib", join(dir, "node_modules/workspace"));
  const made = await turns(main, ["a", "b", "lib/bug", "d", "e"]);
  const before = [snapshot(dir), await session.log({ all: true })];
  const script = `test "$MARK$(cat node_modules/dep/index lib/kept)" = xdep1 -a ! -e junk || exit 125
    test ! -e node_modules/workspace/bug; found=$?
    printf 2 > lib/kept; mkdir -p junk/locked; ln -s ${dir} junk/link; chmod 500 junk; rm -r node_modules/*; exit $found`;
  const args = ["bisect", "--good", main.ops[0] ?? "", "--bad", "HEAD", "--", ...sh(script)];
  expect(await home.json(args, { cwd: dir, env: { MARK: "x" } })).toMatchObject(made["lib/bug"] ?? []);
  expect([snapshot(dir), await session.log({ all: true })]).toEqual(before);
  expect([readFileSync(join(dir, "node_modules/dep/index"), "utf8"), scratches()]).toEqual(["dep", []]);
});

test("the scratch folder goes at Ctrl-C, and after a crash at the next start", async () => {
  const { dir, ops } = await talk("a b c");
  const pid = join(home.folder({ pid: "" }), "pid");
  const child = home.spawn(["bisect", "--good", ops[0] ?? "", "--", ...sh(`echo $$ > ${pid}; exec sleep 600`)], {
    cwd: dir,
  });
  await soon(() => readFileSync(pid, "utf8")).not.toBe("");
  child.kill("SIGINT");
  await once(child, "close");
  await home.ended(Number(readFileSync(pid, "utf8")));
  await soon(scratches).toEqual([]);

  await home.kill();
  const left = join(home.home, "scratch/left");
  mkdirSync(left);
  write(left, { file: "x" });
  symlinkSync(dir, join(left, "link"));
  await home.connect();
  await soon(() => existsSync(left)).toBe(false);
  expect(readdirSync(dir)).toHaveLength(3);
});
