import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as use from "@respool/engine";
import { hashOf, RespoolError } from "@respool/model";
import { Store, Work } from "@respool/store";
import { salvage } from "@respool/store/repair";
import { afterAll, onTestFinished } from "vitest";
import { say } from "../support/chat.ts";
import { tempDir, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";

const random = new Random(7);
const lines = (name: string) => Array.from({ length: 150 }, (_, n) => `${name} ${random.int(1e6)} ${n}\n`).join("");

export const BIG = random.noise(300_000);
export const LONG_MESSAGE = lines("said").repeat(2);
/** What the files hold. gc packs the first two versions, and the last is loose. */
export const TEXT = { first: lines("a"), second: lines("b"), last: lines("c"), kept: lines("d"), gone: lines("e") };

/**
 * A small home with something of everything: a pack, loose rows, a large file, a large body, a rewind and a branch.
 * It has joined a peer that holds the same session, and that runs until the file's tests end.
 */
export function specimenMaker() {
  const [peer, home] = [new TestHome(undefined, afterAll), new TestHome(undefined, afterAll)];
  return async () => {
    const files = { "src/a.txt": TEXT.first, "src/b.txt": "b", "docs/kept.txt": TEXT.kept, "big.bin": BIG };
    const [{ client, dir, id, head, session }, other] = await Promise.all([home.start(files), peer.connect()]);
    await say(session, "first");
    write(dir, { "src/a.txt": TEXT.second });
    const second = (await session.checkpoint({ label: "second" })).op;
    await client.gc();
    write(dir, { "src/a.txt": TEXT.gone, "more.bin": Buffer.concat([random.noise(30_000), BIG]) });
    const long = await say(session, LONG_MESSAGE);
    await session.rewind({ to: second });
    await session.branch({ name: "side" });
    write(dir, { "src/a.txt": TEXT.last });
    await say(session, "last");
    await other.join({ url: (await session.share()).url, dir: peer.folder() });
    // Each then dials the other.
    await client.join({ url: (await other.session(id).share()).url, dir });
    await home.stop();
    const specimen = { home: home.home, dir, id, first: head, second, long, peer };
    const { engine, close } = await open(copyOf(specimen, {}, home.folder()), () => {});
    const points = readPoints(engine, id, [...engine.store.sessions.get(id).index.all()]);
    await close();
    return { ...specimen, points };
  };
}

export type Specimen = Awaited<ReturnType<ReturnType<typeof specimenMaker>>>;
export type Sources = { checkout?: boolean; peer?: boolean };

/** A copy of the home, which can reach only these sources. */
export function copyOf({ home, dir }: { home: string; dir: string }, { checkout, peer }: Sources, to = tempDir()) {
  for (const name of ["store.db", "packs"]) cpSync(join(home, name), join(to, name), { recursive: true });
  inStore(to, ({ database }) => {
    database.run("UPDATE folders SET dir = ?", checkout ? dir : join(to, "no-such-folder"));
    database.run("DELETE FROM peers WHERE url IS NULL OR ?", Number(!peer));
  });
  return to;
}

export function inStore<T>(home: string, work: (store: Store) => T) {
  const store = new Store(join(home, "store.db"));
  try {
    return work(store);
  } finally {
    store.close();
  }
}

export function flip(file: string, at: number, bits = 0x10) {
  const bytes = readFileSync(file);
  const index = at < 0 ? bytes.length + at : at;
  bytes.writeUInt8(bytes.readUInt8(index) ^ bits, index);
  writeFileSync(file, bytes);
}

export function zero(file: string, length: number) {
  writeFileSync(file, readFileSync(file).fill(0, 0, length));
}

export async function open(home: string, atEnd: (close: () => Promise<void>) => void = onTestFinished) {
  const engine = await use.openEngine({ home });
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= engine.close());
  atEnd(close);
  return { engine, close, verify: (request = {}) => use.verify(engine, new Work(), request) };
}

/** Opens a home as `verify --repair` would, salvaging it first if SQLite's file is damaged. */
export async function openSalvaged(home: string) {
  const opened = await open(home).catch((error: unknown) => {
    if (error instanceof RespoolError && error.code === "STORE_DAMAGED") return undefined;
    throw error;
  });
  if (opened && !(await opened.verify()).problems.some(({ kind }) => kind === "database")) return opened;
  await opened?.close();
  salvage(join(home, "store.db"));
  return open(home);
}

/** Every read of every point, by name: a digest of what it gave, or the error that it threw. */
export function readPoints(engine: use.Engine, id: string, ops: readonly string[]) {
  const reads = new Map<string, string | Error>();
  const read = (name: string, get: (scope: use.Scope) => string | Buffer) => {
    try {
      reads.set(name, hashOf(get(use.locate(engine, id, { branch: "main" }, "read"))));
    } catch (error) {
      reads.set(name, error as Error);
    }
  };
  for (const at of ops) {
    const paths: string[] = [];
    read(`${at} chat`, (scope) => JSON.stringify(use.context(scope, { at })));
    read(`${at} tree`, (scope) => {
      const page = use.tree(scope, { at });
      paths.push(...page.entries.map(({ path }) => path));
      return JSON.stringify(page);
    });
    for (const path of paths) read(`${at} ${path}`, (scope) => Buffer.concat([...use.file(scope, path, at).pieces]));
  }
  return reads;
}

export function opsOf({ points }: Pick<Specimen, "points">) {
  return [...new Set([...points.keys()].map((name) => name.slice(0, 64)))];
}
