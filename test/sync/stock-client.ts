import { type AutomergeUrl, ImmutableString, type PeerId, Repo } from "@automerge/automerge-repo";
import { WebSocketClientAdapter } from "@automerge/automerge-repo-network-websocket";
import { hashOf } from "@respool/model";
import { onTestFinished } from "vitest";

export interface LogDocument {
  format: number;
  ops: ImmutableString[];
  segments: string[];
}

/** The stock client dies of a 401, so it must not come back once a test has shut it out. */
const NEVER_RETRY = 3_600_000;

/** An unmodified automerge-repo client that has found the session's document. */
export async function stockClient({ sync, document }: { sync: string; document: string }, peerId?: string) {
  const adapter = new WebSocketClientAdapter(sync, NEVER_RETRY);
  const repo = new Repo({ network: [adapter], peerId: peerId as PeerId });
  onTestFinished(() => adapter.disconnect());
  await new Promise((resolve) => repo.networkSubsystem.once("peer", resolve));
  const find = (url: string) => repo.find<LogDocument>(url as AutomergeUrl);
  const root = await find(document);
  return {
    repo,
    root,
    find,
    texts: () => root.doc().ops.map(String),
    /** Pushes entries on `ops`, and gives the id of the last. */
    push(...texts: string[]) {
      root.change(({ ops }) => ops.push(...texts.map((text) => new ImmutableString(text))));
      return hashOf(texts.at(-1) ?? "");
    },
  };
}

export function opText(parent: string, kind: string, body: unknown) {
  return JSON.stringify({ v: 1, kind, parents: [parent], branch: "main", author: "eve", time: 1798190000000, body });
}

export function messageText(parent: string, text: string) {
  return opText(parent, "message.appended", { role: "user", content: [{ type: "text", text }] });
}

/** An op that creates one file. */
export function fileText(parent: string, path: string, content: string) {
  const after = { type: "file", hash: hashOf(content), size: content.length, mode: 0o644 };
  return opText(parent, "file.patched", { changes: [{ path, before: null, after }] });
}
