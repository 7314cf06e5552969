import type { Log, Store } from "@respool/store";
import type { Shelf } from "./document-sync.ts";
import type { Peer } from "./peer.ts";
import type { Hearer, SessionDocuments } from "./session-documents.ts";

export interface HomeShelfParts {
  store: Store;
  log: Log;
  documents: SessionDocuments;
  prefetch(ops: readonly string[]): Promise<void>;
  report(peer: string, message: string): void;
}

/** A session's documents as a daemon keeps them. */
export function homeShelf(parts: HomeShelfParts): Shelf {
  const { store, log, documents } = parts;
  return {
    onSaved(listener) {
      documents.onSaved = listener;
    },
    list: () => store.documents.of(log.id).map(({ id, heads }) => [id, heads]),
    isListed: (id) => store.documents.find(id)?.session === log.id,
    saved: async (id) => documents.saved(id),
    offer: (id, peer) => documents.offer(id, peer),
    async receive(id, peer, message) {
      const named: string[] = [];
      await documents.receive(id, peer, message, hearerOf(parts, peer, named));
      return named;
    },
    async adopt(id, peer, data) {
      const named: string[] = [];
      return (await documents.adopt(id, data, hearerOf(parts, peer, named))) ? named : undefined;
    },
  };
}

/** Notes the segments that a peer's changes name, and adds those that are new to `named`. */
function hearerOf({ store, log, prefetch, report: reportOf }: HomeShelfParts, peer: Peer, named: string[]): Hearer {
  const report = (problem: string): void => reportOf(peer.name, problem);
  return {
    report,
    expecting: ({ ops }) => prefetch(ops),
    saving: ({ segments, erasures }) => {
      if (erasures > 0)
        report("It deleted or overwrote entries of the log. The log only grows, so that changed nothing.");
      for (const id of segments) {
        const known = id && store.documents.find(id);
        if (!id || (known && known.session !== log.id))
          report("It named a segment that is no document of this session.");
        if (!id || known) continue;
        store.documents.put({ id, session: log.id, heads: "" });
        named.push(id);
      }
    },
  };
}
