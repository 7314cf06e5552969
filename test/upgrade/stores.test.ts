import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { BODY_SCHEMAS } from "@respool/model";
import { STORE_FORMAT } from "@respool/store";
import { describe, expect, test } from "vitest";
import { Database } from "../../packages/store/src/database.ts";
import { chat, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { fakeSecrets } from "../support/secrets.ts";
import { type Contents, contentsOf, historyOf } from "./contents.ts";
import { KEPT_FORMATS, unpackStore } from "./stores.ts";

function kept(format: number) {
  const home = new TestHome();
  return { home, ...unpackStore(format, home.home) };
}

/** The session that has every kind of work, and the guard. */
function shopIn({ sessions }: Contents) {
  return sessions.find(({ guards }) => guards.length > 0) ?? expect.unreachable();
}

function inStore<T>(home: TestHome, use: (database: Database) => T) {
  const database = new Database(join(home.home, "store.db"));
  try {
    return use(database);
  } finally {
    database.close();
  }
}

/** The kept store's checkout was in a temporary folder, so this gives it a new one with the same files. */
async function withCheckout(format: number) {
  const { home, contents } = kept(format);
  const [{ id }, dir] = [shopIn(contents), home.folder()];
  await (await kept(format).home.connect()).session(id, { branch: "main" }).materialize({ at: "HEAD", dir });
  const moveCheckout = "UPDATE folders SET dir = ? WHERE id IN (SELECT folder FROM checkouts WHERE session = ?)";
  inStore(home, (database) => database.run(moveCheckout, dir, id));
  return { home, dir, session: (await home.connect()).session(id, { branch: "main", author: "agent" }) };
}

test("a store of each format is kept, and the newest has every kind of op", () => {
  expect(KEPT_FORMATS, "Run `npm run keep:store`").toEqual(Array.from({ length: STORE_FORMAT }, (_, n) => n + 1));
  const points = kept(STORE_FORMAT).contents.sessions.flatMap(({ points }) => points);
  expect(new Set(points.map((point) => point.split(" ")[1]))).toEqual(new Set(Object.keys(BODY_SCHEMAS)));
});

describe.each(KEPT_FORMATS)("format %i", (format) => {
  test("opens whole, and its documents alone give the same points", async () => {
    const { home, contents } = kept(format);
    const client = await home.connect();
    expect(await contentsOf(client)).toEqual(contents);
    expect(await client.verify()).toMatchObject({ ok: true });
    expect(await client.verify({ rebuild: true })).toMatchObject({ ok: true });
    await client.gc({ full: true });
    expect(await contentsOf(client)).toEqual(contents);
  });

  test("its checkout goes on, and rewinds to a point from before the upgrade", async () => {
    const { home, dir, session } = await withCheckout(format);
    const old = home.folder();
    await session.materialize({ at: "shortened", dir: old });
    expect(await session.status()).toMatchObject({ changed: [], conflicts: [{ path: "notes.md" }] });

    write(dir, { "notes.md": "resolved\n" });
    await say(session, "After the upgrade.");
    await session.rewind({ to: "shortened", others: "exact" });
    expect([snapshot(dir), await chat(session)]).toEqual([snapshot(old), await chat(session, "shortened")]);
    await session.undo();
    expect([read(dir, "notes.md"), (await chat(session)).at(-1)]).toEqual(["resolved\n", "After the upgrade."]);
  });

  test("its archive restores", async () => {
    const { contents, archive } = kept(format);
    const client = await new TestHome().connect();
    const { session } = await client.restore({ file: archive });
    // The store has one more message, appended after the archive was written.
    const last = shopIn(contents).branches.find((branch) => branch.startsWith("main "));
    const archived = shopIn(contents).points.filter((point) => !last?.includes(point.slice(0, 64)));
    expect((await historyOf(client.session(session, { branch: "main" }))).points).toEqual(archived);
  });

  test("ends with the tables of a new store", async () => {
    const schemaOf = async (home: TestHome) => {
      await home.connect();
      await home.stop();
      return inStore(home, (database) => database.all("SELECT name, sql FROM sqlite_schema ORDER BY name"));
    };
    expect(await schemaOf(kept(format).home)).toEqual(await schemaOf(new TestHome()));
  });
});

test("format 2 keeps the value of a secret, and what is held back", async () => {
  const { session } = await withCheckout(2);
  const token = fakeSecrets()["github-token"];
  expect(JSON.stringify(await session.context())).not.toContain(token);
  expect(JSON.stringify(await session.context({ secrets: true }))).toContain(`Deploy with ${token}.`);
  expect((await session.share()).held).toMatchObject([{ path: ".env.local" }]);
});

test.each(["stopped", "was killed"])("a store of a newer Respool that %s is refused, untouched", async (ending) => {
  const [source, home] = [new TestHome(), new TestHome({})];
  unpackStore(1, source.home);
  const files = (dir: string) => snapshot(dir, (path) => !/^(store\.db(-wal)?|packs.*)$/.test(path));
  inStore(source, (database) => {
    database.exec(`PRAGMA user_version = ${STORE_FORMAT + 1}`);
    if (ending === "stopped") database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    execFileSync("cp", ["-r", `${source.home}/.`, home.home]);
  });
  const before = files(home.home);

  for (const command of [["sessions"], ["gc"], ["verify", "--rebuild"]]) {
    const { error } = await home.json(command);
    expect(error).toMatchObject({
      code: "UPGRADE_NEEDED",
      message: expect.stringContaining(`format ${STORE_FORMAT + 1}`),
    });
  }
  expect(files(home.home)).toEqual(before);
  expect(home.daemons()).toEqual([]);
});
