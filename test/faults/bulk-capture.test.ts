import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "@respool/client";
import { afterAll, expect, test } from "vitest";
import { failure } from "../support/chat.ts";
import { snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";

const home = new TestHome(undefined, afterAll);
const random = new Random(1);

/** A folder with more new content than a capture reads by itself. */
function bulk() {
  return home.folder(
    Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`d${at % 7}/${at}`, random.bytes(8000)])),
  );
}

function packs() {
  return existsSync(join(home.home, "packs")) ? readdirSync(join(home.home, "packs")).sort() : [];
}

test("bulk content comes back after kill -9, an unreadable file is skipped, and a second clone adds no pack", async () => {
  const dir = bulk();
  const clone = home.folder();
  cpSync(dir, clone, { recursive: true });
  write(dir, { "z/secret": "1" });
  chmodSync(join(dir, "z/secret"), 0);
  const { session, head, skipped } = await (await home.connect()).init({ dir });
  expect(skipped).toEqual([{ path: "z/secret", reason: "unreadable" }]);
  const first = packs();
  expect(first).not.toEqual([]);

  await home.kill();
  const client = await home.connect();
  write(dir, { d5: null, d6: null, z: null });
  await client.session(session).rewind({ to: head });
  expect(snapshot(dir)).toEqual(snapshot(clone));
  await client.init({ dir: clone });
  expect(packs()).toEqual(first);
});

test("a disk that fills under the threads fails the capture clearly, leaves no pack, and the next one works", async () => {
  const client = await home.connect();
  const { pid } = await client.health();
  const dir = bulk();
  write(dir, { "z/large": random.bytes(12_000_000) });
  const before = packs();
  execFileSync("prlimit", ["--pid", `${pid}`, "--fsize=10000000:"]);
  const error = await failure(client.init({ dir }));
  execFileSync("prlimit", ["--pid", `${pid}`, "--fsize=unlimited:"]);
  expect(error).toMatchObject({ code: "STORE_FAILED", message: expect.stringMatching(/packs.*EFBIG/) });
  expect(packs()).toEqual(before);
  expect((await client.init({ dir })).skipped).toEqual([]);
});

test("a capture that is cancelled while threads read leaves no pack", async () => {
  const client = await home.connect();
  const dir = bulk();
  for (let index = 0; index < 200; index++) {
    write(dir, { [`z/${index}`]: "" });
    truncateSync(join(dir, `z/${index}`), 200 * 2 ** 20);
  }
  const before = packs();
  const controller = new AbortController();
  const onProgress = ({ bytes }: Progress) => bytes > 20e6 && controller.abort();
  expect((await failure(client.init({ dir }, { signal: controller.signal, onProgress }))).code).toBe("CANCELLED");
  // This waits its turn at the folder, so the cancelled one has ended.
  write(dir, { ".respoolignore": "*" });
  await client.init({ dir });
  expect(packs()).toEqual(before);
});
