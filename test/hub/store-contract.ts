import { hashOf } from "@respool/model";
import { CHUNKED } from "@respool/store";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../apps/hub/src/settings.ts";
import { MIGRATIONS, migrate } from "../../apps/hub/src/storage/migrations.ts";
import { rows } from "../../apps/hub/src/storage/sql.ts";
import type { Want } from "../../apps/hub/src/storage/wanted.ts";
import { tempDir } from "../support/files.ts";
import type { Stores } from "./team.ts";

const [ONE, TWO] = ["1".repeat(20), "2".repeat(20)];
const writer = { session: ONE, invite: null };
const saving = (text: string, seen: number, more = {}) => ({
  id: "root",
  data: Buffer.from(text),
  isWhole: false,
  heads: text,
  seen,
  segments: [],
  wants: [],
  ...more,
});
const delivery = (...texts: string[]) => ({
  objects: new Map(texts.map((text) => [hashOf(text), { encoding: 0, size: text.length, data: Buffer.from(text) }])),
  met: [],
  wants: [],
});

/** What every back end of a hub's store must do. */
export function storeContract(newStores: () => Promise<Stores>) {
  const open = async () => {
    const store = await openStore({ home: tempDir(), quota: 100_000, ...(await newStores()) });
    onTestFinished(() => store.close());
    await store.checkDatabase();
    await store.checkPacks();
    for (const id of [ONE, TWO]) await store.sessions.publish(id, "root");
    const pieces = async () => (await store.documents.pieces(ONE, "root", 0)).map(({ data }) => `${Buffer.from(data)}`);
    const read = async (session: string, ...texts: string[]) => {
      const found = await store.objects.read(session, (await store.objects.find(session, texts.map(hashOf))).values());
      return texts.map((text) => found.get(hashOf(text))?.data).map((data) => data && `${Buffer.from(data)}`);
    };
    return { ...store, store, pieces, read };
  };

  test("publishing again changes nothing, and another document under the same id is refused", async () => {
    const { sessions } = await open();
    const first = await sessions.get(ONE);
    expect(await sessions.publish(ONE, "root")).toEqual(first);
    await expect(sessions.publish(ONE, "other")).rejects.toThrow("with another document");
    expect((await sessions.page(ONE, 5)).map(({ id }) => id)).toEqual([TWO]);
  });

  test("a compaction replaces what its writer had seen, and never what another wrote since", async () => {
    const { documents, sessions, pieces } = await open();
    const a = await documents.save(writer, saving("aaaa", 0));
    const b = await documents.save(writer, saving("bb", a.version));
    const whole = await documents.save(writer, saving("A", a.version, { isWhole: true }));
    expect([a, b, whole].map(({ wasCurrent }) => wasCurrent)).toEqual([true, true, false]);
    expect(await pieces()).toEqual(["A", "bb"]);
    expect((await documents.since(ONE, 0))?.documents).toEqual([{ id: "root", heads: null, version: whole.version }]);
    expect((await sessions.get(ONE)).size).toBe(3);

    await documents.noteHeads(ONE, { id: "root", heads: "stale", version: b.version });
    expect((await documents.since(ONE, 0))?.documents[0]?.heads).toBeNull();
    await documents.save(writer, saving("AB", whole.version, { isWhole: true }));
    expect([await pieces(), (await documents.since(ONE, 0))?.documents[0]?.heads]).toEqual([["AB"], "AB"]);
  });

  test("writes that come together get one version each, and a refused one harms no other", async () => {
    const { documents, pieces } = await open();
    const texts = Array.from({ length: 40 }, (_, at) => (at === 20 ? "x".repeat(100_001) : `piece ${at}`));
    const results = await Promise.allSettled(texts.map((text) => documents.save(writer, saving(text, 0))));
    expect(results.flatMap((result) => (result.status === "rejected" ? result.reason.code : []))).toEqual([
      "QUOTA_EXCEEDED",
    ]);
    expect((await pieces()).sort()).toEqual(texts.toSpliced(20, 1).sort());
    expect((await documents.since(ONE, 0))?.version).toBe(39);
  });

  test("objects belong to one session, and end its wants", async () => {
    const { documents, objects, read } = await open();
    const wants = [
      [hashOf("a"), "content"],
      [hashOf("b"), "tree"],
      [hashOf("b"), "tree"],
    ];
    const { version, wanted } = await documents.save(writer, saving("ops", 0, { wants }));
    expect([wanted, await objects.wanted(ONE, version - 1, 9), await objects.wanted(TWO, version, 9)]).toEqual([
      2,
      [],
      [],
    ]);
    await objects.put(writer, delivery("a", "b", "", "c".repeat(70_000), "d"));
    expect(await objects.wanted(ONE, version, 9)).toEqual([[hashOf("b"), "tree"]]);
    expect(await read(ONE, "d", "", "a", "z", "b")).toEqual(["d", "", "a", undefined, "b"]);
    expect(await read(TWO, "a")).toEqual([undefined]);
    expect((await documents.save(writer, saving("more", 0, { wants: wants.slice(0, 1) }))).wanted).toBe(0);
  });

  test("an object that does not match its hash is never given out, and is wanted until it has come again", async () => {
    const { objects, read } = await open();
    const wrong = new Map([[hashOf("a"), { encoding: 0, size: 1, data: Buffer.from("b") }]]);
    await objects.put(writer, { ...delivery(), objects: wrong });
    expect([await read(ONE, "a"), await objects.wanted(ONE, 0, 9)]).toEqual([[undefined], [[hashOf("a"), "lost"]]]);
    await objects.put(writer, delivery("a"));
    expect([await read(ONE, "a"), await objects.wanted(ONE, 0, 9)]).toEqual([["a"], []]);
  });

  test("a damaged list of pages is lost too, and a session at its quota gets it back at no cost", async () => {
    const { objects, sessions, read } = await open();
    const list = (page: string) => ({ encoding: CHUNKED, size: 1, data: Buffer.from(hashOf(page), "hex") });
    const lost: Want[] = [[hashOf("large"), "lost"]];
    await objects.put(writer, delivery("page"));
    await objects.put(writer, { ...delivery(), objects: new Map([[hashOf("large"), list("no page")]]) });
    const { size } = await sessions.get(ONE);
    await sessions.setQuota(ONE, size);
    expect([await read(ONE, "large"), await objects.wanted(ONE, 0, 9)]).toEqual([[undefined], lost]);
    await objects.put(writer, { objects: new Map([[hashOf("large"), list("page")]]), met: lost, wants: [] });
    expect([await read(ONE, "large"), (await sessions.get(ONE)).size]).toEqual([[expect.any(String)], size]);
  });

  test("objects that several daemons send at once count once", async () => {
    const { objects, sessions, sql, read } = await open();
    await Promise.all([1, 2, 3].map(() => objects.put(writer, delivery("aa", "b"))));
    expect([await read(ONE, "aa", "b"), (await sessions.get(ONE)).size]).toEqual([["aa", "b"], 403]);
    expect((await sql.read("SELECT 1 FROM hub_packs")).length).toBeLessThan(2);
  });

  test("a quota refuses the write that would pass it, and can be raised", async () => {
    const { objects, sessions, read } = await open();
    const [first, second] = ["x".repeat(60_000), "y".repeat(60_000)];
    await objects.put(writer, delivery(first));
    await expect(objects.put(writer, delivery(second))).rejects.toThrow("quota of 100.0 kB");
    expect(await read(ONE, second)).toEqual([undefined]);
    await sessions.setQuota(ONE, 200_000);
    await objects.put(writer, delivery(second));
    expect([(await sessions.get(ONE)).size, (await sessions.get(TWO)).quota]).toEqual([120_400, 100_000]);
  });

  test("a token is kept only as its hash, and writes nothing once it is revoked or has expired", async () => {
    const { invites, documents, sql } = await open();
    const [kept, revoked, brief] = [
      await invites.add(ONE, {}),
      await invites.add(ONE, {}),
      await invites.add(ONE, { ttl: 0.001 }),
    ];
    expect(JSON.stringify(await sql.read("SELECT * FROM hub_invites"))).not.toContain(kept.token.slice(8));
    await expect(invites.revoke(TWO, revoked.id)).rejects.toThrow("no invite");
    await invites.revoke(ONE, revoked.id);
    await expect.poll(() => invites.withToken(brief.token)).toBeUndefined();
    expect(await invites.withToken(kept.token)).toMatchObject({ id: kept.id, session: ONE, readOnly: false });
    expect(await invites.validAmong([kept.id, revoked.id, brief.id])).toEqual(new Set([kept.id]));
    for (const [session, invite] of [
      [ONE, revoked.id],
      [ONE, brief.id],
      [TWO, kept.id],
    ])
      await expect(documents.save({ session, invite }, saving("x", 0))).rejects.toThrow("revoked");
    await documents.save({ session: ONE, invite: kept.id }, saving("x", 0));
  });

  test("a removal leaves nothing of its session, and all of the others", async () => {
    const { store, sql, objects, documents, invites, read } = await open();
    await invites.add(ONE, {});
    await documents.save(writer, saving("ops", 0, { segments: ["next"], wants: [[hashOf("z"), "content"]] }));
    for (const session of [ONE, TWO]) await objects.put({ session, invite: null }, delivery("a"));
    const places = await objects.find(ONE, [hashOf("a")]);
    await store.removeSession(ONE);
    expect([(await objects.read(ONE, places.values())).size, await read(TWO, "a")]).toEqual([0, ["a"]]);
    for (const table of ["invites", "documents", "pieces", "objects", "wanted", "packs"])
      expect(await sql.read(`SELECT 1 FROM hub_${table} WHERE session = $1`, ONE), table).toEqual([]);
    await expect(store.removeSession(ONE)).rejects.toThrow("no session");
  });

  test("a session whose removal was cut short cannot be used until that is repeated", async () => {
    const { store, sessions, invites } = await open();
    await sessions.empty(ONE);
    await expect(sessions.publish(ONE, "root")).rejects.toThrow("not finished removing");
    await expect(invites.add(ONE, {})).rejects.toThrow("not finished removing");
    await store.removeSession(ONE);
    expect(await sessions.publish(ONE, "root")).toMatchObject({ size: 0 });
  });

  test("a migration is whole or not at all, and a newer format is refused", async () => {
    const { store, sql } = await open();
    const next = [...MIGRATIONS, "CREATE TABLE hub_next (a TEXT)"];
    await expect(sql.write(migrate([...next, "CREATE TABLE hub_next (a TEXT)"]), true)).rejects.toThrow("unavailable");
    await store.checkDatabase();
    expect(await sql.write(migrate(next), true)).toMatchObject({ id: store.id, format: next.length });
    await sql.write(rows("INSERT INTO hub_next VALUES ('a')"));
    await expect(store.checkDatabase()).rejects.toThrow(`has format ${next.length}`);
    await expect(sql.write(migrate(), true)).rejects.toThrow(`has format ${next.length}`);
  });
}
