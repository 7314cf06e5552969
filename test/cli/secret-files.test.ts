import { expect, test } from "vitest";
import { World } from "./world.ts";

const world = new World();
const FILES = { ".env": "A=1\n", "deploy/id_rsa": "key\n", "a.txt": "a\n" };
const DOWN = "\u001b[B";

test("with nobody to ask, share refuses and names the ways on, and status lists what is held", async () => {
  const { run, json, session, write } = await world.project(FILES);
  const refused = await run(["share"]);
  expect(refused).toMatchObject({ code: 1, stdout: "" });
  expect(refused.stderr).toMatch(/\.env, deploy\/id_rsa.*SECRETS_FOUND.*--allow.*--hold-back/s);
  expect(await json(["-C", "deploy", "share", "--allow", "id_rsa", "--hold-back"])).toMatchObject({
    url: expect.any(String),
    held: [{ path: ".env" }],
  });
  write({ ".env.local": "B=1\n" });
  expect((await run(["checkpoint"])).stderr).toMatch(/Held \.env\.local back.*--allow \.env\.local/);
  expect((await run(["share", "--no-invite", "--allow", ".env"])).code).toBe(0);
  expect((await run(["status"])).stdout).toMatch(/Held back from peers.*:\n {2}\.env\.local: its name/);
  expect((await session.invites()).invites).toHaveLength(1);
});

test.each([
  ["holds back", "\r", [".env"]],
  ["sends", `${DOWN}\r`, []],
  ["cancels", `${DOWN}${DOWN}\r`, null],
])("on a terminal, share lists the files, waits, and %s", async (_, keys, held) => {
  const { dir, session } = await world.project(FILES);
  const { printed, type, done } = world.onTerminal(["share", "--allow", "deploy"], { cwd: dir });
  await printed("1 file that may hold secrets");
  await printed(".env: its name");
  await printed("Cancel");
  expect((await session.invites()).invites).toEqual([]);
  type(keys);
  expect((await done).code).toBe(held ? 0 : 130);
  expect(await session.status()).toMatchObject({ shared: held !== null, held: (held ?? []).map((path) => ({ path })) });
});

test("purge erases nothing until it is told yes", async () => {
  const { dir, run, session } = await world.project({ "dump.sql": "rows to purge\n" });
  expect(await run(["purge", "dump.sql"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect((await run(["purge", "dump.sql", "--dry-run"])).stdout).toMatch(/^Would erase 1 version \(14 B\) of dump/);
  const { printed, type, done } = world.onTerminal(["purge", "dump.sql"], { cwd: dir });
  await printed("dump.sql stays on disk");
  await printed("cannot be undone");
  expect(await session.file("dump.sql")).toHaveLength(14);
  type("y");
  await printed("Erased 1 version");
  expect((await done).code).toBe(0);
  expect((await run(["blame", "dump.sql"])).stderr).toMatch(/dump\.sql.*was purged.*CONTENT_ABSENT/);
});
