import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, mkdirSync, openSync, rmSync, statfsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@respool/client";
import type { LaunchReport } from "@respool/client/launch";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { snapshot, tempDir, write } from "../support/files.ts";
import { DAEMON } from "../support/home.ts";
import { UNSHARE } from "../support/mounts.ts";
import { Random } from "../support/random.ts";
import { opIds, soon } from "../sync/machines.ts";

const MB = 2 ** 20;

/** A home and its checkouts on a tmpfs of this size, which only processes in a mount namespace of their own can see. */
async function smallDisk({ skip }: TestContext, megabytes: number) {
  const root = tempDir();
  const mount = `mount -t tmpfs -o size=${megabytes}m tmpfs "$0"`;
  if (spawnSync("unshare", [...UNSHARE, "sh", "-c", mount, root]).status !== 0)
    skip("This system does not let a test mount a tmpfs in a namespace of its own.");
  const holder = spawn("unshare", [...UNSHARE, "sh", "-c", `${mount} && echo && read line`, root]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, "data");
  /** The disk as this process reaches it. */
  const seen = `/proc/${holder.pid}/root${root}`;
  const enter = [
    `--target=${holder.pid}`,
    "--mount",
    ...(UNSHARE.length > 1 ? ["--user", "--preserve-credentials"] : []),
  ];

  async function start() {
    const env = { PATH: process.env.PATH, HOME: root, RESPOOL_HOME: join(root, "home") };
    mkdirSync(join(seen, "home"), { recursive: true });
    const log = openSync(join(seen, "home/daemon.log"), "a");
    const child = spawn("nsenter", [...enter, process.execPath, DAEMON], { env, stdio: ["ignore", log, log, "ipc"] });
    closeSync(log);
    const closed = once(child, "close");
    const end = (signal: NodeJS.Signals) => (child.kill(signal) ? closed : undefined);
    onTestFinished(async () => void (await end("SIGKILL")));
    const [report] = (await once(child, "message")) as [LaunchReport];
    if ("error" in report) throw new Error(report.error.message);
    return { client: new Client(report.ready), end };
  }

  const room = () => statfsSync(seen).bavail * statfsSync(seen).bsize;
  return {
    start,
    room,
    seen,
    /** A new folder, as the daemon names it. */
    folder(name: string, files: Record<string, string | Uint8Array>) {
      mkdirSync(join(seen, name));
      write(join(seen, name), files);
      return join(root, name);
    },
    /** Another program takes all the room but `left` bytes. */
    fill(left = 0) {
      const filler = join(seen, "filler");
      // It writes until it is refused, since the daemon may be taking room too.
      expect(() => appendFileSync(filler, Buffer.alloc(megabytes * MB))).toThrow("ENOSPC");
      truncateSync(filler, Math.max(0, statSync(filler).size - left));
    },
    empty: () => rmSync(join(seen, "filler")),
    reserved: () => soon(() => statSync(join(seen, "home/reserve"), { throwIfNoEntry: false })?.size).toBe(20 * MB),
  };
}

test("on a full disk the daemon starts, and removing a session and gc give its room back", async (context) => {
  const disk = await smallDisk(context, 170);
  const random = new Random(1);
  const files = (count: number) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, random.noise(MB)]));
  const first = await disk.start();
  // Repacking what stays would take more room than there is, even afterwards.
  const kept = await first.client.init({ dir: disk.folder("kept", files(45)) });
  const before = snapshot(join(disk.seen, "kept"));
  const doomed = await first.client.init({ dir: disk.folder("doomed", { ...files(10), large: random.noise(6 * MB) }) });
  await say(first.client.session(kept.session), "one");
  await disk.reserved();
  await first.end("SIGTERM");
  disk.fill();

  const { client } = await disk.start();
  const session = client.session(kept.session);
  expect(await chat(session)).toEqual(["one"]);
  await client.removeSession(doomed.session);
  const { bytesBefore, bytesAfter, warnings, problems } = await client.gc();
  expect(bytesBefore - bytesAfter).toBeGreaterThan(15 * MB);
  expect([problems, warnings]).toEqual([[], [expect.stringMatching(/needs up to .* more free room/)]]);
  expect(disk.room()).toBeGreaterThan(33 * MB);

  write(join(disk.seen, "kept"), { f0: null, f1: "edited" });
  await session.rewind({ to: kept.head });
  expect(snapshot(join(disk.seen, "kept"))).toEqual(before);
  expect((await client.verify()).problems).toEqual([]);
});

test("recording that fills the disk is refused with its cause, loses nothing, and goes on once there is room", async (context) => {
  const disk = await smallDisk(context, 80);
  const random = new Random(2);
  const first = await disk.start();
  const { session: id } = await first.client.init({ dir: disk.folder("work", { data: "" }) });
  const other = await first.client.init();
  const base64 = random.noise(3 * MB).toString("base64");
  await first.client.session(other.session).patch({ files: { f: { base64 } } });
  await disk.reserved();
  // A stop copies SQLite's log into the store, which would otherwise take the room that is left.
  await first.end("SIGTERM");
  const { client, end } = await disk.start();
  disk.fill(2 * MB);
  const [session, acknowledged, refusals] = [client.session(id), [] as string[], [] as string[]];
  while (refusals.length < 10) {
    await session.patch({ files: { data: { base64: random.noise(300_000).toString("base64") } } }).then(
      ({ op }) => acknowledged.push(op ?? ""),
      ({ message }: Error) => refusals.push(message),
    );
    // From then on the daemon cannot log its failures either.
    if (refusals.length > 0) disk.fill();
  }
  for (const refusal of refusals) expect(refusal).toMatch(/is full|ENOSPC/);
  expect(acknowledged.length).toBeGreaterThan(0);

  await client.removeSession(other.session);
  expect((await client.gc()).dropped).toBeGreaterThan(0);
  acknowledged.push(await say(session, "again"));
  await end("SIGKILL");
  const restarted = (await disk.start()).client;
  expect(await opIds(restarted.session(id))).toEqual(expect.arrayContaining(acknowledged));
  expect((await restarted.verify()).problems).toEqual([]);
});

test("however little room is left, a rewind moves both chat and files, or neither", async (context) => {
  const disk = await smallDisk(context, 60);
  const random = new Random(3);
  const { client } = await disk.start();
  const { session: id, head } = await client.init({ dir: disk.folder("work", { a: random.noise(20_000), b: "old" }) });
  const [session, dir] = [client.session(id), join(disk.seen, "work")];
  const old = snapshot(dir);
  write(dir, { a: "new", b: random.noise(20_000) });
  await say(session, "one");
  const present = snapshot(dir);

  const outcomes = new Set<string>();
  for (let left = 0; !outcomes.has("moved"); left += 8192) {
    await client.gc();
    await disk.reserved();
    const born = statSync(join(dir, "a")).ino;
    disk.fill(left);
    const error = await session.rewind({ to: head }).then(
      () => undefined,
      (error: Error) => error,
    );
    expect([snapshot(dir), await chat(session)]).toEqual(error ? [present, ["one"]] : [old, []]);
    if (error) expect(error.message).toMatch(/is full|ENOSPC/);
    outcomes.add(!error ? "moved" : statSync(join(dir, "a")).ino === born ? "refused" : "rolled back");
    disk.empty();
  }
  expect([...outcomes]).toEqual(["refused", "rolled back", "moved"]);
  expect((await client.verify()).problems).toEqual([]);
});
