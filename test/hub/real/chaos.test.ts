import { hashOf } from "@respool/model";
import { expect, test } from "vitest";
import { chat } from "../../support/chat.ts";
import { write } from "../../support/files.ts";
import { TestHome } from "../../support/home.ts";
import { Random } from "../../support/random.ts";
import { expectAgreement, filesIn, guest, opIds } from "../../sync/machines.ts";
import { publish, startHub, tokenIn } from "../team.ts";
import { balancer } from "./balancer.ts";
import { realServers } from "./servers.ts";

const { servers, newStores } = realServers();
const AUTHORS = ["ada", "bob", "cyd", "dee"];
const PATIENCE = { timeout: 120_000, interval: 50 };

/** Two hubs behind one address, and four daemons that write and sync until they are told to stop. */
async function busyTeam() {
  const stores = await newStores();
  const hubs = await Promise.all([startHub(stores), startHub(stores)]);
  const host = await publish(new TestHome(), await balancer(hubs), { "README.md": "start" });
  const members = [
    host,
    ...(await Promise.all(AUTHORS.slice(1).map((name) => guest(new TestHome(), host.invite, {}, name)))),
  ];
  /** What the daemons have recorded, and the part of it that a hub has acknowledged. */
  const [recorded, acknowledged] = [new Map<string, string>(), new Map<string, string>()];
  const counts = { syncs: 0, refusals: 0 };
  let isStopped = false;

  const writing = members.map(async ({ session, dir }, at) => {
    const [random, unsent] = [new Random(at + 1), new Map<string, string>()];
    for (let count = 0; !isStopped; count++) {
      const content = random.noise(random.chance(10) ? 300_000 : 500);
      write(dir, { [`${AUTHORS[at]}/${count}.bin`]: content });
      const { op } = await session.append({ role: "user", content: `${AUTHORS[at]} ${count}` });
      for (const map of [recorded, unsent]) map.set(op, hashOf(content));
      try {
        await session.sync();
        for (const [op, hash] of unsent) acknowledged.set(op, hash);
        unsent.clear();
        counts.syncs++;
      } catch (error) {
        expect(error).toMatchObject({ code: "PEER_FAILED" });
        counts.refusals++;
      }
    }
  });
  const done = Promise.all(writing);
  const more = (what: keyof typeof counts, count: number) => {
    const goal = counts[what] + count;
    return Promise.race([done, expect.poll(() => counts[what], PATIENCE).toBeGreaterThanOrEqual(goal)]);
  };
  const stop = () => {
    isStopped = true;
    return done;
  };
  return { hubs, host, members, recorded, acknowledged, counts, more, stop };
}

test("with four daemons writing, a hub is killed and PostgreSQL crashes: nothing acknowledged is lost, and all converge", async () => {
  const { hubs, host, members, recorded, acknowledged, more, stop } = await busyTeam();
  await more("syncs", 12);
  for (const hub of hubs)
    expect(await hub.metric("respool_hub_ops_total"), "Both hubs take writes.").toBeGreaterThan(0);
  await hubs[0].stop("SIGKILL");
  await more("syncs", 12);
  await hubs[0].start();
  await servers.postgres.stop("SIGQUIT");
  await more("refusals", 8);
  await servers.postgres.start();
  await more("syncs", 12);

  // All that the hubs had in memory goes in mid-write, and no daemon is left to send anything again.
  await Promise.all([...hubs.map((hub) => hub.stop("SIGKILL")), servers.postgres.stop("SIGQUIT")]);
  await stop();
  await Promise.all(members.map(({ home }) => home.stop()));
  await servers.postgres.start();
  await Promise.all(hubs.map((hub) => hub.start()));
  const newcomer = await guest(new TestHome(), host.invite, {}, "eve");
  const held = new Set(await opIds(newcomer.session));
  expect([...acknowledged.keys()].filter((op) => !held.has(op))).toEqual([]);
  for (const hash of acknowledged.values()) {
    const { bytes } = await hubs[1].call(
      `GET /v1/sessions/${host.id}/objects/${hash}`,
      undefined,
      tokenIn(host.invite),
    );
    expect(hashOf(bytes)).toBe(hash);
  }
  expect(recorded.size).toBeGreaterThan(acknowledged.size);

  // They converge with no command.
  await Promise.all(members.map(({ home }) => home.connect()));
  const agreed = () =>
    expectAgreement(newcomer, ...members).then(
      () => true,
      () => false,
    );
  await expect.poll(async () => (await chat(newcomer.session)).length, PATIENCE).toBe(recorded.size);
  await expect.poll(agreed, PATIENCE).toBe(true);
  expect(Object.keys(filesIn(newcomer.dir)).filter((path) => path.endsWith(".bin"))).toHaveLength(recorded.size);
  for (const { client } of [newcomer, ...members]) expect(await client.verify()).toMatchObject({ ok: true });
});

test("hubs that are drained and replaced one at a time fail no sync", async () => {
  const { hubs, counts, more, stop } = await busyTeam();
  for (const hub of [...hubs, ...hubs]) {
    await more("syncs", 8);
    expect(await hub.stop("SIGTERM")).toBe(0);
    await hub.start();
  }
  await stop();
  expect(counts.refusals).toBe(0);
});
