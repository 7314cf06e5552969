import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { paths } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { soon } from "../sync/machines.ts";
import { World } from "./world.ts";

const world = new World();
const ids = async () => (await world.client.sessions()).sessions.map(({ id }) => id);

test("removing needs a yes, and one wrong id removes nothing", async () => {
  const { dir, session, run, json } = await world.project({ "a.txt": "1" });
  const { session: id } = await session.status();
  expect((await json(["sessions", "remove", id])).error).toMatchObject({
    code: "USAGE",
    message: expect.stringContaining("--yes"),
  });
  expect((await json(["sessions", "remove", id, "ffff0000", "--yes"])).error.code).toBe("UNKNOWN_SESSION");

  await session.protect({ target: "main" });
  const { session: second } = await world.client.init({ dir });
  const { printed, type, done } = world.onTerminal(["sessions", "remove", id.slice(0, 6), second]);
  await printed(`${dir} would no longer be recorded`);
  await printed("would lose its guards and protections");
  await printed("cannot be undone");
  expect(await ids()).toContain(id);
  type("y");
  expect((await done).code).toBe(0);
  expect((await run(["status"])).stderr).toContain("NO_CHECKOUT");
  expect(read(dir, "a.txt")).toBe("1");
});

test("a session is archived, restored, and listed with its size", async () => {
  const { session, run } = await world.project({ "a.bin": randomBytes(50_000) });
  const { session: id } = await session.status();
  const other = world.folder();
  const file = join(other, "kept.respool");
  expect((await run(["sessions", "archive", id, "-o", file, "--remove"])).stdout).toMatch(/Archived.*\nRemoved/);
  expect((await world.run(["sessions", "restore", "kept.respool", "new"], { cwd: other })).stdout).toContain(
    "Restored",
  );
  expect((await world.run(["sessions", "--here", "--exact"], { cwd: join(other, "new") })).stdout).toMatch(
    new RegExp(`^${id.slice(0, 8)} .* 5\\d\\.\\d kB +5\\d\\.\\d kB its own +${other}/new\n$`),
  );
});

test("a store past its budget warns, and names a rule that leaves the largest path out", async () => {
  const { dir, session, run } = await world.project({ "src/a.ts": "1", "web/index.html": "" });
  const build = (n: number) => write(dir, { [`web/out [1]/${n}.js`]: randomBytes(200_000) });
  for (const n of [1, 2, 3]) build(n);
  expect((await session.checkpoint()).warnings).toBeUndefined();

  write(world.env.RESPOOL_HOME, { "config.json": '{"budget": "500 kB"}' });
  await soon(async () => (await session.checkpoint()).warnings?.[1]).toContain("web/out [1]/ takes 60");
  const { stderr } = await run(["checkpoint"]);
  expect(stderr).toMatch(/warning: The store takes .*, over its budget of 500.0 kB/);
  expect(stderr).not.toContain("a.ts");
  expect((await session.status()).warnings.join("\n")).toContain("web/out [1]/");
  expect((await world.client.init()).warnings?.join("\n")).toContain("over its budget");
  expect((await world.client.doctor()).checks).toContainEqual(
    expect.objectContaining({ name: "budget", status: "warning" }),
  );

  write(dir, { ".respoolignore": /add `(.*?)` to/.exec(stderr)?.[1] ?? "" });
  build(4);
  await session.checkpoint();
  expect(await paths(session)).not.toContain("web/out [1]/4.js");
  write(world.env.RESPOOL_HOME, { "config.json": '{"budget": null}' });
  expect((await session.status()).warnings).toEqual([]);
});
