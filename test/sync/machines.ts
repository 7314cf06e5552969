import type { SessionClient } from "@respool/client";
import { afterAll, expect, vi } from "vitest";
import { chat } from "../support/chat.ts";
import { snapshot } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

type Files = Record<string, string | Uint8Array>;

/** One folder of a session, on one machine. */
export interface Checkout {
  home: TestHome;
  dir: string;
  session: SessionClient;
}

/** A home whose daemon serves all the tests of a file. */
export function machine() {
  return new TestHome(undefined, afterAll);
}

/** Starts a session as `ada`, and shares it. */
export async function host(home: TestHome, files: Files = {}, dir = home.folder(files)) {
  const { client, id, head } = await home.start({}, dir);
  const session = client.session(id, { checkout: dir, author: "ada" });
  return { home, client, id, head, dir, session, invite: await session.share() };
}

/** Joins by an invite, in a new folder with these files. */
export async function guest(home: TestHome, { url }: { url: string }, files: Files = {}, author = "bob") {
  const [client, dir] = [await home.connect(), home.folder(files)];
  const joined = await client.join({ url, dir, author });
  return { home, client, dir, joined, session: client.session(joined.session, { checkout: dir, author }) };
}

/** A session shared by the first home, and joined by the second. */
export async function pair([first, second]: readonly [TestHome, TestHome], files: Files = {}) {
  const [a] = await Promise.all([host(first, files), second.connect()]);
  return [a, await guest(second, a.invite)] as const;
}

export async function pause(...checkouts: Checkout[]) {
  for (const { session } of checkouts) await session.sync({ pause: true });
}

/** Syncs each in turn, the host first, and expects them to agree as soon as the last call returns. */
export async function meet(...checkouts: Checkout[]) {
  for (const { session } of checkouts) await session.sync();
  await expectAgreement(...checkouts);
}

/** Expects the same head, conversation, conflicts and files everywhere. */
export async function expectAgreement(...checkouts: Checkout[]) {
  const [first, ...others] = await Promise.all(checkouts.map(stateOf));
  for (const other of others) expect(other).toEqual(first);
}

async function stateOf({ session, dir }: Checkout) {
  const { head, conflicts, changed } = await session.status();
  return { head, conflicts, changed, chat: await chat(session), files: filesIn(dir) };
}

export function filesIn(dir: string) {
  return snapshot(dir, (path) => path === ".git");
}

/** The id of every op in the log, sorted. */
export async function opIds(session: SessionClient) {
  const ids: string[] = [];
  for (let cursor: string | undefined, more = true; more; more = cursor !== undefined) {
    const { ops, next } = await session.log({ all: true, limit: 1000, cursor });
    ids.push(...ops.map(({ id }) => id));
    cursor = next ?? undefined;
  }
  return ids.sort();
}

/** What `status` says that peers did wrong, a line each. */
export async function reports(session: SessionClient) {
  return (await session.status()).reports.map(({ message }) => message).join("\n");
}

/** Polls a value until the matcher that follows holds. */
export function soon<T>(value: () => T) {
  return expect.poll(value, { timeout: 20_000, interval: 20 });
}

/** Repeats a check until it no longer throws. */
export function eventually<T>(check: () => T | Promise<T>) {
  return vi.waitFor(check, { timeout: 20_000, interval: 20 });
}
