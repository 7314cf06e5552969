import { generateAutomergeUrl, parseAutomergeUrl } from "@automerge/automerge-repo";
import type { ShareBody } from "@respool/client";
import { onTestFinished } from "vitest";
import { type AtEnd, tempDir } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";
import type { stockClient } from "../sync/stock-client.ts";
import { HUB_TOKEN, type HubOptions, TestHub } from "./servers/hub.ts";

/** Where a hub keeps things. With neither URL, that is its home. */
export type Stores = Pick<HubOptions, "database" | "objects">;

/** A hub that ends with the test. */
export async function startHub(options: Partial<HubOptions> = {}, atEnd: AtEnd = onTestFinished) {
  const hub = await TestHub.create({ home: tempDir(atEnd), ...options });
  atEnd(async () => void (await hub.stop()));
  return hub;
}

export function via({ url }: { url: string }) {
  return { via: url, hubToken: HUB_TOKEN };
}

/** Starts a session as `ada`, and publishes it. */
export async function publish(
  home: TestHome,
  hub: { url: string },
  files: Record<string, string | Uint8Array> = {},
  body: ShareBody = {},
) {
  const { client, id, head, dir } = await home.start(files);
  const session = client.session(id, { checkout: dir, author: "ada" });
  return { home, client, id, head, dir, session, invite: await session.share({ ...via(hub), ...body }) };
}

/** Has a stock client name segments, and never send them. Gives their ids. */
export function nameSegments({ root }: Awaited<ReturnType<typeof stockClient>>, count: number) {
  const urls = Array.from({ length: count }, generateAutomergeUrl);
  root.change(({ segments }) => segments.push(...urls));
  return urls.map((url) => parseAutomergeUrl(url).documentId);
}

export function tokenIn({ url }: { url: string }) {
  return new URL(url).searchParams.get("token") ?? "";
}

/** The same invite, at another address. */
export function at<T extends { url: string; sync: string }>({ url }: { url: string }, invite: T): T {
  const [from, to] = [new URL(invite.url).host, new URL(url).host];
  return { ...invite, url: invite.url.replace(from, to), sync: invite.sync.replace(from, to) };
}
