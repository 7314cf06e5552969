import type { CallOptions, SessionClient } from "@respool/client";
import { piMessagesByOp } from "@respool/transcripts";
import type { PiMessage } from "./line.ts";

/** How many ops are looked through before the whole conversation is fetched instead. */
const RECENT_OPS = 40;
const LEAVES_CHAT = new Set(["file.patched", "snapshot.taken", "recording.missed"]);

/** The log's conversation when it was last fetched. Up to `head`, only Pi has added to it since. */
export interface View {
  head: string;
  ops: string[];
  /** The messages that are in no entry of Pi's, as its model should see them. */
  foreign: Map<string, PiMessage[]>;
  /** Pi's ops at that time. Those that `ops` lacks were taken back. */
  judged: Set<string>;
}

export interface Viewer {
  session: SessionClient;
  author: string;
  head: string;
  /** The ops that Pi's entries are tied to. */
  own: Set<string>;
}

/** The view at `head`. While only Pi has written, that costs one short page of the log. */
export async function viewAt(viewer: Viewer, earlier: View | undefined, options: CallOptions): Promise<View> {
  const { session, author, head, own } = viewer;
  if (earlier && (await onlyPiWrote(viewer, earlier.head, options))) return { ...earlier, head };
  const { messages, at } = await session.context({ secrets: true }, options);
  const others = messages.filter(({ op }) => !own.has(op));
  const foreign = piMessagesByOp(others, author) as Map<string, PiMessage[]>;
  return { head: at, ops: messages.map(({ op }) => op), foreign, judged: own };
}

async function onlyPiWrote({ session, head, own }: Viewer, since: string, options: CallOptions): Promise<boolean> {
  if (head === since) return true;
  const { ops } = await session.log({ limit: RECENT_OPS }, options);
  let expected: string | undefined = head;
  for (const { id, kind, parents } of ops) {
    const isPlain = kind === "message.appended" ? own.has(id) : LEAVES_CHAT.has(kind);
    if (id !== expected || !isPlain) return false;
    expected = parents[0];
    if (expected === since) return true;
  }
  return false;
}
