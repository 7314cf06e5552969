import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { hashOf } from "@respool/model";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../../apps/hub/src/settings.ts";
import { chat } from "../../support/chat.ts";
import { tempDir, write } from "../../support/files.ts";
import { TestHome } from "../../support/home.ts";
import { eventually, expectAgreement, filesIn, guest, machine, meet, opIds, soon } from "../../sync/machines.ts";
import { send, unsentChanges } from "../../sync/raw-changes.ts";
import { rawDaemon } from "../../sync/raw-peer.ts";
import { stockClient } from "../../sync/stock-client.ts";
import { HUB_TOKEN } from "../servers/hub.ts";
import { DATABASE_PASSWORD, query } from "../servers/postgres.ts";
import { S3_KEYS } from "../servers/seaweed.ts";
import { at, nameSegments, publish, type Stores, startHub, tokenIn, via } from "../team.ts";
import { realServers } from "./servers.ts";

const { servers, newStores } = realServers();
const [first, second] = [machine(), machine()];

async function twoHubs() {
  const stores = await newStores();
  const [left, right] = await Promise.all([startHub(stores), startHub(stores)]);
  return { ...stores, left, right };
}

async function losePacks(place: string) {
  for (const Key of await servers.s3.keys(place))
    if (!Key.endsWith("/hub"))
      await servers.s3.client.send(new DeleteObjectCommand({ Bucket: servers.s3.bucket, Key }));
}

const readiness = async (hub: Awaited<ReturnType<typeof startHub>>) => {
  const { status, json } = await hub.call<{ error?: { message: string } }>("GET /ready");
  return json.error?.message ?? status;
};

test("hubs that start together on an empty database and bucket become one, and keep nothing of their own", async () => {
  const [stores, home] = [{ ...(await newStores()), objects: servers.s3.place("new-bucket") }, tempDir()];
  const hubs = await Promise.all([1, 2, 3, 4].map(() => startHub({ ...stores, home })));
  expect(await Promise.all(hubs.map(readiness))).toEqual([200, 200, 200, 200]);
  const a = await publish(first, hubs[0], { "a.txt": "a" });
  for (const hub of hubs)
    expect(
      (await hub.call(`GET /v1/sessions/${a.id}/objects/${hashOf("a")}`, undefined, tokenIn(a.invite))).status,
    ).toBe(200);
  expect([readdirSync(home), (await query(stores.database, "SELECT * FROM hub_meta")).length]).toEqual([[], 1]);
  expect(await query(stores.database, "SELECT * FROM hub_packs")).toEqual([]);
  await hubs[1].call(`DELETE /v1/sessions/${a.id}`);
  expect(await servers.s3.keys(stores.objects)).toEqual([expect.stringMatching(/\/hub$/)]);
});

test("migrations that begin at the same moment take turns", async () => {
  const settings = { home: "", database: await servers.postgres.database() };
  const stores = await Promise.all(Array.from({ length: 8 }, () => openStore(settings)));
  onTestFinished(async () => void (await Promise.all(stores.map((store) => store.close()))));
  await Promise.all(stores.map((store) => store.checkDatabase()));
  expect(new Set(stores.map(({ id }) => id)).size).toBe(1);
});

test("a write wakes the other hubs, and so does the return of a connection that may have missed one", async () => {
  const settings = { home: "", database: await servers.postgres.database() };
  const [writer, listener] = [await openStore(settings), await openStore(settings)];
  onTestFinished(async () => void (await Promise.all([writer.close(), listener.close()])));
  const heard: string[] = [];
  listener.sql.listen((session = "all") => heard.push(session));
  await Promise.all([writer.checkDatabase(), soon(() => heard).toEqual(["all"])]);
  const session = (await writer.sessions.publish("1".repeat(20), "root")).id;
  await writer.objects.put({ session, invite: null }, { objects: new Map(), met: [], wants: [] });
  await soon(() => heard).toEqual(["all", session]);
  await writer.invites.revoke(session, (await writer.invites.add(session, {})).id);
  await soon(() => heard).toEqual(["all", session, "all"]);
  await query(
    settings.database,
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND datname = current_database()",
  );
  await soon(() => heard).toEqual(["all", session, "all", "all"]);
});

test("peers of different hubs work together, and a revocation at one hub ends connections at the other", async () => {
  const { left, right } = await twoHubs();
  const a = await publish(first, left, { "a.txt": "a" });
  const b = await guest(second, at(right, a.invite));
  write(b.dir, { "b.txt": "b" });
  await b.session.append({ role: "user", content: "by the other hub" });
  await eventually(() => expectAgreement(a, b));

  const open = await rawDaemon(at(right, a.invite));
  await a.session.revokeAtHub({ ...via(left), invite: a.invite.id });
  expect((await right.call("GET /v1/invite", undefined, tokenIn(a.invite))).status).toBe(401);
  await open.closed;
  await expect(b.session.sync()).rejects.toThrow("refused the invite");
});

test("a hub catches up on a write and a revocation whose notices never came", async () => {
  const { left, right, database } = await twoHubs();
  const a = await publish(first, left);
  const reader = await stockClient(at(right, a.invite));
  // It is found before the system's own, and sends nothing.
  await query(database, "CREATE FUNCTION public.pg_notify(text, text) RETURNS void LANGUAGE sql AS ''");
  await query(database, `ALTER DATABASE ${new URL(database).pathname.slice(1)} SET search_path = public, pg_catalog`);
  await left.stop();
  await left.start();

  const { op } = await a.session.append({ role: "user", content: "with no notice" });
  await a.session.sync();
  await soon(() => reader.texts().map(hashOf)).toContain(op);
  await a.session.revokeAtHub({ ...via(left), invite: a.invite.id });
  await soon(() => right.metric("respool_hub_connections")).toBe(0);
});

test("a hub asks its own daemons for a segment that was named, and for an object that was lost, at another hub", async () => {
  const { left, right, objects } = await twoHubs();
  const a = await publish(first, right, { "a.txt": "a" });
  const daemon = await rawDaemon(a.invite);
  daemon.send({ type: "respool.ask", id: 1, heads: [] });
  await soon(() => daemon.frames).toContainEqual(expect.objectContaining({ type: "respool.answer" }));
  const [documentId] = nameSegments(await stockClient(at(left, a.invite)), 1);
  await soon(() => daemon.frames).toContainEqual(expect.objectContaining({ type: "request", documentId }));

  // With no ask of its own due, only the hub can start the upload.
  await a.session.sync({ pause: true });
  await losePacks(objects);
  await left.call(`GET /v1/sessions/${a.id}/objects/${hashOf("a")}`);
  await soon(() => daemon.frames).toContainEqual(expect.objectContaining({ hashes: [hashOf("a")] }));
});

test("a change that one hub holds back is stored once its past has reached another", async () => {
  const { left, right } = await twoHubs();
  const a = await publish(first, left);
  await a.session.sync({ pause: true });
  const [earlier, later] = await unsentChanges(a.invite, a.head, "earlier", "later");
  await send(await rawDaemon(at(right, a.invite)), a.invite, later);
  await send(await rawDaemon(a.invite), a.invite, earlier);
  const reader = await stockClient(a.invite);
  await soon(() => reader.texts().length).toBe(3);
  await Promise.all([left.stop(), right.stop()]);
  await left.start();
  expect(await chat((await guest(second, a.invite)).session)).toEqual(["earlier", "later"]);
});

test("two hubs that write and compact one document at once lose none of each other's ops", async () => {
  const { left, right, database } = await twoHubs();
  const a = await publish(new TestHome(), left);
  const writers = [a, await guest(new TestHome(), at(right, a.invite))];
  const ids: string[] = [];
  await Promise.all(
    writers.map(async ({ session }) => {
      for (let count = 0; count < 700; count++)
        ids.push((await session.append({ role: "user", content: `${count}` })).op);
      await session.sync();
    }),
  );
  await Promise.all([...writers.map(({ home }) => home.kill()), left.stop(), right.stop()]);
  const [{ whole }] = await query(
    database,
    "SELECT max(version) AS whole FROM hub_pieces WHERE whole = 1 AND document IN (SELECT root FROM hub_sessions)",
  );
  expect(Number(whole), "The root document was compacted.").toBeGreaterThan(10);
  await left.start();
  const held = new Set(await opIds((await guest(second, a.invite)).session));
  expect(ids.filter((id) => !held.has(id))).toEqual([]);
});

test.each(["postgres", "s3"] as const)(
  "while %s is away a hub refuses clearly, daemons work on, and all recover",
  async (name) => {
    const [stores, part] = [await newStores(), name === "s3" ? "object store" : "database"];
    const hub = await startHub(stores);
    const a = await publish(first, hub, { "a.txt": "a" });
    const b = await guest(second, a.invite);
    const spare = await a.session.share(via(hub));
    await servers[name].stop();
    let isBack = false;
    onTestFinished(async () => void (isBack || (await servers[name].start())));

    write(a.dir, { "a.txt": "written meanwhile" });
    await a.session.checkpoint();
    await expect(a.session.sync()).rejects.toThrow(`hub's ${part} is unavailable`);
    expect((await a.session.status()).peers[0]?.lacks).toBeGreaterThan(0);
    await soon(() => readiness(hub)).toBe(`The hub's ${part} is unavailable.`);
    await expect(a.session.share(via(hub))).rejects.toMatchObject({ code: "HUB_UNAVAILABLE" });
    await expect(guest(second, a.invite)).rejects.toMatchObject({ code: "HUB_UNAVAILABLE" });
    expect([
      (await hub.call("GET /health")).status,
      await hub.metric(`respool_hub_${part.replace(" ", "_")}_up`),
    ]).toEqual([200, 0]);
    const revoking = await hub.call(`DELETE /v1/sessions/${a.id}/invites/${spare.id}`);
    expect(revoking.status, "Revoking needs only the database.").toBe(name === "s3" ? 200 : 503);
    const late = await startHub(stores);
    expect(await readiness(late)).toBe(`The hub's ${part} is unavailable.`);

    await servers[name].start();
    isBack = true;
    for (const one of [hub, late]) await soon(() => readiness(one)).toBe(200);
    await expect.poll(() => filesIn(b.dir), { timeout: 60_000 }).toEqual(filesIn(a.dir));
    expect(hub.log).toContain('"msg":"unavailable"');
    expect(hub.log + late.log).not.toMatch(new RegExp(`${DATABASE_PASSWORD}|${S3_KEYS.secretAccessKey}`));
  },
);

test("a backup restores, and the daemons bring back what came after it and what the bucket has lost", async () => {
  const [stores, dump] = [await newStores(), join(tempDir(), "hub.dump")];
  const hub = await startHub(stores);
  const a = await publish(first, hub, { "old.txt": "before the backup" });
  await servers.postgres.run("pg_dump", "--format=custom", `--file=${dump}`, stores.database);
  write(a.dir, { "new.txt": "after the backup" });
  await a.session.sync();
  await hub.stop("SIGTERM");

  const database = await servers.postgres.database();
  await servers.postgres.run("pg_restore", `--dbname=${database}`, dump);
  await losePacks(stores.objects);
  const restored = await startHub({ ...stores, database, port: Number(new URL(hub.url).port) });
  await a.session.sync();
  // Only a read shows that a pack is gone.
  const b = await eventually(() => guest(second, a.invite));
  await eventually(() => meet(a, b));
  expect([await opIds(b.session), Object.keys(filesIn(b.dir)).sort()]).toEqual([
    await opIds(a.session),
    ["new.txt", "old.txt"],
  ]);
  expect(await restored.metric("respool_hub_lost_objects_total")).toBeGreaterThan(0);
});

test("settings that cannot work stop a hub at once, with their cause and without their secrets", async () => {
  const [stores, other, home] = [await newStores(), await newStores(), new TestHome()];
  await Promise.all([stores, other].map(async (each) => (await startHub(each)).stop()));
  const refusal = async ({ database = "", objects = "" }: Stores, token = HUB_TOKEN) => {
    const env = { RESPOOL_HUB_TOKEN: token, RESPOOL_HUB_DATABASE: database, RESPOOL_HUB_OBJECTS: objects };
    const { code, stdout, stderr } = await home.run(["--json", "hub", "--port", "0"], { env });
    expect([code, /test-password|test-secret|wrong-secret/.test(stdout + stderr)]).toEqual([1, false]);
    return JSON.parse(stdout).error.message;
  };
  const { database, objects } = stores;
  expect(await refusal(stores, "")).toContain("needs RESPOOL_HUB_TOKEN");
  expect(await refusal({ database: database.replace(DATABASE_PASSWORD, "wrong-secret"), objects })).toContain(
    "authentication failed",
  );
  expect(await refusal({ database: `${database}0`, objects })).toContain("does not exist");
  expect(await refusal({ database, objects: objects.replace(S3_KEYS.secretAccessKey, "wrong-secret") })).toContain(
    "object store refused",
  );
  expect(await refusal({ database })).toContain("keeps its objects in S3");
  expect(await refusal({ database, objects: other.objects })).toContain("holds another hub's objects");
  expect(await refusal({ database, objects: servers.s3.place() })).toContain("does not hold this hub's objects");
});
