import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failure } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { noise } from "../support/secrets.ts";
import { soon } from "../sync/machines.ts";
import { tracesIn } from "./traces.ts";

const [packed, loose] = [noise("packed", 40), noise("loose", 40)];

async function twoVersions() {
  const home = new TestHome();
  const started = await home.start({ data: packed, other: "other" });
  await started.client.gc();
  write(started.dir, { data: loose });
  await started.session.checkpoint();
  return { home, ...started };
}

test("a purge that is killed once it is decided is finished by the next start", async () => {
  const { home, session, id, dir } = await twoVersions();
  // A purge waits for running guards, and this one ends only with its daemon.
  const command = ["sh", "-c", `touch ${join(home.root, "running")}; while kill -0 $PPID; do sleep 0.05; done`];
  await session.addGuard({ name: "wait", command, onCheckpoint: true });
  const guarded = failure(session.checkpoint({ label: "guarded" }));
  await soon(() => existsSync(join(home.root, "running"))).toBe(true);
  const purging = failure(session.purge({ path: "data" }));
  await soon(async () => (await session.status()).warnings).toEqual([expect.stringContaining("has not finished")]);
  await home.kill();
  await Promise.all([guarded, purging]);
  expect(tracesIn(home, [loose])).toEqual(expect.arrayContaining([expect.stringMatching(/^scratch/)]));

  const again = (await home.connect()).session(id);
  await soon(async () => (await again.status()).warnings).toEqual([]);
  expect(tracesIn(home, [packed, loose])).toEqual([]);
  expect([read(dir, "data"), await again.file("other")]).toMatchObject([loose, { length: 5 }]);
});

test("a purge that cannot rewrite the packs fails, says so in status, and is finished by gc", async () => {
  const { home, client, session } = await twoVersions();
  chmodSync(join(home.home, "packs"), 0o500);
  expect((await failure(session.purge({ path: "data" }))).code).toBe("STORE_FAILED");
  expect((await session.status()).warnings).toEqual([expect.stringContaining("has not finished")]);
  chmodSync(join(home.home, "packs"), 0o700);
  await client.gc();
  expect([(await session.status()).warnings, tracesIn(home, [packed, loose])]).toEqual([[], []]);
});
