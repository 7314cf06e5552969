import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import type { Progress } from "@respool/client";
import { expect, test } from "vitest";
import { chat, failure, paths, say } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { eventually, expectAgreement, filesIn, guest, host, machine, meet, soon } from "./machines.ts";
import { Wire } from "./proxy.ts";

const homes = [machine(), machine()] as const;
const MB = 1_000_000;

/** A host, and an invite whose traffic goes through a wire. */
async function wired(files: Record<string, string | Uint8Array>) {
  const a = await host(homes[0], files);
  const wire = await Wire.to(a.client);
  return { a, wire, invite: await a.session.share({ base: wire.url }) };
}

test("joining with the same files transfers none of them, and a later edit only its own chunks", async () => {
  const big = randomBytes(4 * MB);
  const small = Array.from({ length: 50 }, (_, index) => [`d${index % 5}/f${index}`, randomBytes(10_000)]);
  const files = { big, ...Object.fromEntries(small) };
  const { a, wire, invite } = await wired(files);
  const b = await guest(homes[1], invite, files);
  expect(b.joined).toMatchObject({ head: a.head, conflicts: [], skipped: [] });
  expect(wire.down + wire.up).toBeLessThan(10_000);

  write(a.dir, { big: big.fill(0, MB, MB + 100) });
  await meet(a, b);
  expect(wire.down + wire.up).toBeLessThan(0.5 * MB);
});

test("on joining, files that differ become conflicts, and files that only one side has are kept", async () => {
  const a = await host(homes[0], { both: "ada\n", same: "same", "only-a": "a", kind: "a file" });
  const b = await guest(homes[1], a.invite, { both: "bob\n", same: "same", "only-b": "b", "kind/inner": "a folder" });
  await expectAgreement(a, b);
  expect(b.joined.conflicts.map(({ path }) => path)).toContain("both");
  expect(
    read(a.dir, "both")
      .match(/^(ada|bob)$/gm)
      ?.sort(),
  ).toEqual(["ada", "bob"]);
  const contents = Object.values(filesIn(a.dir)).map((file) => file.slice(4));
  expect(contents).toEqual(expect.arrayContaining(["same", "a", "b", "a file", "a folder"]));
});

test("a transfer reports its progress, and after a cut goes on where it stopped", async () => {
  const { a, wire, invite } = await wired({ big: randomBytes(12 * MB) });
  const [client, dir] = [await homes[1].connect(), homes[1].folder()];
  wire.limit = 7 * MB;
  let progress: Progress | undefined;
  const cut = failure(client.join({ url: invite.url, dir }, { onProgress: (latest) => (progress = latest) }));
  await soon(() => wire.isFull && progress?.step === "Fetching files" && progress.bytes).toBeGreaterThan(5 * MB);
  // The session is known by now, and has no op that shows yet.
  await client.sessions();
  expect((await client.verify()).problems).toEqual([]);
  wire.cut();
  expect((await cut).code).toBe("PEER_FAILED");
  expect(filesIn(dir)).toEqual({});

  await client.join({ url: invite.url, dir });
  expect(filesIn(dir)).toEqual(filesIn(a.dir));
  expect(wire.down).toBeLessThan(15 * MB);
});

test("a tree of many files comes in packs, and a cut loses none that had come", async () => {
  const files = Array.from({ length: 2100 }, (_, index) => [`d${index % 3}/f${index}`, randomBytes(1000)]);
  const { a, wire, invite } = await wired(Object.fromEntries(files));
  const [client, dir] = [await homes[1].connect(), homes[1].folder()];
  wire.limit = 2 * MB;
  let progress: Progress | undefined;
  const cut = failure(client.join({ url: invite.url, dir }, { onProgress: (latest) => (progress = latest) }));
  await soon(() => wire.isFull && progress?.step === "Fetching files" && progress.bytes).toBeGreaterThan(1.2 * MB);
  wire.cut();
  expect((await cut).code).toBe("PEER_FAILED");

  await client.join({ url: invite.url, dir });
  expect(filesIn(dir)).toEqual(filesIn(a.dir));
  expect(wire.down).toBeLessThan(3.5 * MB);
  expect(readdirSync(`${homes[1].home}/packs`)).not.toEqual([]);
});

test.each(["sender", "receiver"])(
  "after kill -9 of the %s in an exchange, nothing is lost or half there",
  async (victim) => {
    const { a, wire, invite } = await wired({ f: "old" });
    const b = await guest(homes[1], invite);
    await say(b.session, "acknowledged");
    wire.limit = 3 * MB;
    write(a.dir, { f: "new", big: randomBytes(6 * MB) });
    await say(a.session, "with the files");
    await soon(() => wire.isFull).toBe(true);
    const { home, client } = victim === "sender" ? a : b;
    await home.kill();
    expect(filesIn(b.dir)).toEqual({ f: "644 old" });
    if (victim === "sender") expect([await paths(b.session), await chat(b.session)]).toEqual([["f"], ["acknowledged"]]);

    wire.cut();
    await home.connect();
    await b.session.sync();
    await eventually(() => expectAgreement(a, b));
    expect((await chat(b.session)).sort()).toEqual(["acknowledged", "with the files"]);
    expect((await client.verify()).problems).toEqual([]);
  },
);
