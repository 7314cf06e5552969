import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RespoolError } from "@respool/model";
import { Work } from "@respool/store";
import { beforeAll, expect, test } from "vitest";
import { Random } from "../support/random.ts";
import { copyOf, open, openSalvaged, opsOf, readPoints, type Specimen, specimenMaker } from "./specimen.ts";

/** `DAMAGE_SEEDS=500` tries more, from `DAMAGE_SEED` on. */
const [FIRST, COUNT] = [Number(process.env.DAMAGE_SEED ?? 0), Number(process.env.DAMAGE_SEEDS ?? 40)];
const CLEAR = ["STORE_DAMAGED", "OBJECT_MISSING"];
/** What a read says when the row that it looks for is gone. */
const NOT_THERE = ["UNKNOWN_SESSION", "UNKNOWN_BRANCH", "UNKNOWN_REF"];

const make = specimenMaker();
let specimen: Specimen;
beforeAll(async () => {
  specimen = await make();
});

/** Flips bytes, zeroes a run of them, or cuts off the end. Most of store.db is free space, so it aims at what is not. */
function damage(home: string, random: Random) {
  const [pack = ""] = readdirSync(join(home, "packs"));
  const name = random.chance(75) ? "store.db" : join("packs", pack);
  let bytes = readFileSync(join(home, name));
  const place = (): number => {
    // A large file's chunks are most of both, and the rest is at the ends.
    const near = random.int(Math.min(bytes.length, name === "store.db" ? 200_000 : 6000));
    const at = random.pick([near, bytes.length - 1 - near, random.int(bytes.length)]);
    return bytes[at] === 0 ? place() : at;
  };
  const [how, at] = [random.pick(["flip", "flip", "flip", "zero", "zero", "cut"]), place()];
  if (how === "cut") bytes = bytes.subarray(0, Math.max(1, at));
  else if (how === "zero") bytes.fill(0, at, Math.min(bytes.length, at + random.pick([4, 40, 512, 4096])));
  else
    for (const index of [at, place(), place()]) bytes.writeUInt8(bytes.readUInt8(index) ^ (1 << random.int(8)), index);
  writeFileSync(join(home, name), bytes);
  return `${how} at ${at} of ${name}`;
}

test.each(Array.from({ length: COUNT }, (_, n) => FIRST + n))("random damage, seed %i", async (seed) => {
  const { id, points } = specimen;
  const home = copyOf(specimen, { peer: true });
  const invited = await open(home);
  const [[share], peers] = [invited.engine.store.shares.all(), invited.engine.store.shares.peers(id)];
  const root = invited.engine.store.documents.root(id) ?? "";
  await invited.close();
  const what = damage(home, new Random(seed));

  const opened = await open(home).catch((error: RespoolError) => void expect(error.code, what).toBe("STORE_DAMAGED"));
  if (opened) {
    const reads = readPoints(opened.engine, id, opsOf(specimen));
    for (const [name, read] of reads) {
      if (typeof read === "string") expect(read, `${what}: ${name}`).toBe(points.get(name));
      else
        expect([...CLEAR, ...NOT_THERE], `${what}: ${read.stack}`).toContain(read instanceof RespoolError && read.code);
    }
    if ([...reads.values()].some((read) => typeof read !== "string"))
      expect((await opened.verify()).ok, what).toBe(false);
    await opened.close();
  }

  const { engine, verify } = await openSalvaged(home);
  const { store } = engine;
  // The peer's address is in the store too. Where that is lost, a user joins again.
  const isGone = store.documents.of(id).length === 0 && !store.sessions.find(id)?.index.first();
  store.transaction(() => {
    if (!store.sessions.find(id)) store.sessions.create(id);
    if (isGone) store.documents.put({ id: root, session: id, heads: "" });
    store.database.exec("DELETE FROM shares; DELETE FROM peers");
    if (share) store.shares.put(share);
    for (const peer of peers) store.shares.putPeer(peer);
  });
  if (isGone) {
    const network = await engine.replica.network();
    await network.connect(id, new Work());
    await network.settle(id, new Work());
  }
  const { problems, repaired } = await verify({ repair: true });
  expect(problems, `${what}: ${JSON.stringify(repaired)}`).toEqual([]);
  const reads = readPoints(engine, id, opsOf(specimen));
  for (const [name, read] of points) expect(reads.get(name), `${what}: ${JSON.stringify(repaired)}`).toBe(read);
});
