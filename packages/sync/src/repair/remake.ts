import type { Store } from "@respool/store";
import { Aside, Rows } from "@respool/store/repair";
import type { DocumentDesk } from "../session-documents.ts";
import { soundDocument } from "../sound-bytes.ts";

/**
 * Replaces a document with the longest start of it that is sound, or with a blank one, and keeps the old bytes aside.
 * Either merges with a peer's copy. The ops that it has lost must then be journaled again.
 */
export async function remakeDocument(
  store: Store,
  { thread }: DocumentDesk,
  session: string,
  id: string,
  root?: { first: string; segments: string[] },
): Promise<void> {
  const { documents, database } = store;
  const pieces = documents.pieces(id);
  const firstBad = pieces.findIndex((piece) => !soundDocument([piece]));
  const sound = firstBad < 0 ? pieces : pieces.slice(0, firstBad);
  let start: Uint8Array | undefined;
  // A piece that is missing leaves those after it without their past.
  for (const count of new Set([sound.length, Math.min(1, sound.length)])) {
    const bytes = new Uint8Array(Buffer.concat(sound.slice(0, count)));
    if (!start && count > 0 && (await thread.call("check", bytes))) start = bytes;
  }
  // A root's first change follows from the first op. Without that it is left empty, for a peer to send.
  const isUnknownRoot = !start && !root && documents.root(session) === id;
  const { heads = [], data } = isUnknownRoot ? {} : await thread.call("remake", id, start, root);
  const old = Buffer.concat(pieces.map((piece) => (piece instanceof Uint8Array ? piece : Buffer.from(`${piece}`))));
  if (old.length > (start?.length ?? 0)) new Aside(database.path).write(`${id.replace(/\W/g, "")}.automerge`, old);
  store.transaction(() => {
    documents.put({ id, session, heads: heads.toSorted().join(" ") });
    new Rows(database, session).claimDocument(id, root !== undefined);
    documents.removePieces(id);
    if (data) documents.addPiece(id, data);
  });
}
