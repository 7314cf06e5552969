import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { AGENTS, agentChecks, install, type Place, uninstall } from "@respool/agents";
import { describe, expect, test } from "vitest";
import { tempDir, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

const SETTINGS = ".claude/settings.local.json";
const THEIRS =
  '{\r\n\t// mine\r\n\t"model": "x",\r\n\t"hooks": { "Stop": [{ "hooks": [{ "command": "say done" }] }] }\r\n}';

function placeWith(files: Record<string, string> = {}, global = false) {
  const root = tempDir();
  write(root, { "work/a.txt": "", "user/a.txt": "", "it's here/dist/hook.cjs": "" });
  const dir = join(root, "work");
  write(dir, files);
  const where = { userHome: join(root, "user"), home: join(root, "home"), dist: join(root, "it's here/dist") };
  const place: Place = { dir, global, env: {}, node: process.execPath, ...where };
  const listing = () => [dir, place.userHome].flatMap((folder) => readdirSync(folder, { recursive: true })).sort();
  return { place, listing, file: join(dir, SETTINGS), text: () => readFileSync(join(dir, SETTINGS), "utf8") };
}

describe.each(AGENTS)("%s", (agent) => {
  test.each([false, true])(
    "installs once however often it is asked, and leaves nothing behind; global: %s",
    (global) => {
      const { place, listing } = placeWith({}, global);
      const before = listing();
      const { files } = install(agent, place);
      const texts = files.map((file) => readFileSync(file, "utf8"));
      expect(texts.join()).toContain("here/dist");
      expect(install(agent, place)).toEqual({ files, changed: false });
      expect(files.map((file) => readFileSync(file, "utf8"))).toEqual(texts);
      expect(uninstall(agent, place)).toEqual({ files });
      expect(listing()).toEqual(before);
      expect(uninstall(agent, place)).toEqual({ files: [] });
    },
  );
});

test("the user's settings are kept, and come back byte for byte with their mode", () => {
  const { place, text, file } = placeWith({ [SETTINGS]: THEIRS });
  chmodSync(file, 0o660);
  install("claude-code", place);
  expect(text()).toMatch(/\/\/ mine.*"model": "x".*say done.*hook\.cjs/s);
  uninstall("claude-code", place);
  expect([text(), statSync(file).mode & 0o777]).toEqual([THEIRS, 0o660]);
});

test("what the user adds later outlasts a new install and an uninstall", () => {
  const { place, text, file } = placeWith();
  install("claude-code", place);
  const settings = JSON.parse(text());
  settings.hooks.Stop.push({ hooks: [] });
  writeFileSync(file, JSON.stringify({ ...settings, model: "x" }));
  install("claude-code", { ...place, dist: "/moved" });
  expect(text()).not.toContain("here/dist");
  uninstall("claude-code", place);
  expect(JSON.parse(text())).toEqual({ hooks: { Stop: [{ hooks: [] }] }, model: "x" });
});

test("an installation is taken out even if its home is gone", () => {
  const { place, text } = placeWith({ [SETTINGS]: '{ "model": "x" }' });
  install("claude-code", place);
  rmSync(place.home, { recursive: true });
  uninstall("claude-code", place);
  expect(JSON.parse(text())).toEqual({ model: "x" });
});

test("an installation whose receipt is damaged can be made again, and taken out", () => {
  const { place, text } = placeWith({ [SETTINGS]: '{ "model": "x" }' });
  install("claude-code", place);
  const receipts = join(place.home, "installs");
  for (const name of readdirSync(receipts)) writeFileSync(join(receipts, name), "{");
  install("claude-code", place);
  uninstall("claude-code", place);
  expect(JSON.parse(text())).toEqual({ model: "x" });
});

test("an install that cannot write leaves the earlier one to be taken out", () => {
  const { place, text, file } = placeWith({ [SETTINGS]: THEIRS });
  install("claude-code", place);
  mkdirSync(`${file}.${process.pid}.tmp`);
  expect(() => install("claude-code", { ...place, dist: "/moved" })).toThrow(/Cannot write/);
  rmSync(`${file}.${process.pid}.tmp`, { recursive: true });
  uninstall("claude-code", place);
  expect(text()).toBe(THEIRS);
});

test("settings that are a link into dotfiles stay a link", () => {
  const { place, file, text } = placeWith({ "dotfiles.json": "{}", ".claude/other": "" });
  symlinkSync("../dotfiles.json", file);
  install("claude-code", place);
  expect([lstatSync(file).isSymbolicLink(), text()]).toEqual([true, expect.stringContaining("hook.cjs")]);
});

test.each([
  ['{\n"model": }', /not JSON.*line 2/],
  ["[]", /its value is not an object/],
  ['{"hooks": {"Stop": {}}}', /hooks\.Stop is not a list/],
])("settings of %j are refused, and left as they are", (given, why) => {
  const { place, text } = placeWith({ [SETTINGS]: given });
  expect(() => install("claude-code", place)).toThrow(why);
  expect([text(), existsSync(place.home)]).toEqual([given, false]);
});

test("a file of the user's is never replaced", () => {
  const { place } = placeWith({ ".opencode/plugins/respool.js": "mine" });
  expect(() => install("opencode", place)).toThrow(/is not Respool's/);
  expect(uninstall("opencode", place)).toEqual({ files: [] });
});

test("doctor tells an agent that fires from one that is silent, removed or broken", () => {
  const { place, file } = placeWith();
  const check = (active?: number, running = false) => {
    const heard = { agent: "claude-code" as const, id: "a", session: "s", author: "a", dir: place.dir, running };
    const [first] = agentChecks(place, active ? [{ ...heard, active }] : []);
    return first && `${first.status}: ${first.detail}`;
  };
  expect(check()).toBeUndefined();
  install("claude-code", place);
  expect(check()).toMatch(/^warning.*not fired/);
  const transcript = `.claude/projects/${place.dir.replace(/[^a-zA-Z0-9]/g, "-")}/a.jsonl`;
  write(place.userHome, { [transcript]: "" });
  utimesSync(join(place.userHome, transcript), new Date(), new Date(Date.now() + 1000));
  expect(check()).toMatch(/^failed.*did not report/);
  expect(check(Date.now() + 1000)).toMatch(/^ok: Firing/);
  // Tools that only read fire no hook, however long they go on.
  utimesSync(join(place.userHome, transcript), new Date(), new Date(Date.now() + 300_000));
  expect(check(Date.now() + 1000)).toMatch(/^failed.*did not report/);
  expect(check(Date.now() + 1000, true)).toMatch(/^ok: Firing/);
  writeFileSync(file, "{}");
  expect(check(Date.now())).toMatch(/^failed.*no longer has/);
  rmSync(place.dist, { recursive: true });
  expect(check(Date.now())).toMatch(/^failed.*which is gone/);
});

test("`install` makes the folder a checkout, captures none of its settings, and names the agents that it knows", async () => {
  const home = new TestHome();
  const cwd = home.folder({ "a.txt": "" });
  expect(await home.json(["install", "cursor"], { cwd })).toMatchObject({
    error: { code: "USAGE", message: expect.stringContaining("claude-code") },
  });
  for (const agent of AGENTS) expect(await home.json(["install", agent], { cwd })).toMatchObject({ changed: true });
  expect(await home.json(["status"], { cwd })).toMatchObject({ dir: cwd, changed: [] });
});

test("`doctor` in a subfolder speaks of what is installed for its checkout", async () => {
  const home = new TestHome();
  const cwd = home.folder({ "..sub/a.txt": "" });
  await home.json(["install", "claude-code"], { cwd });
  expect((await home.json(["doctor"], { cwd: join(cwd, "..sub") })).checks).toContainEqual(
    expect.objectContaining({ name: "claude-code", detail: expect.stringContaining("not fired") }),
  );
});
