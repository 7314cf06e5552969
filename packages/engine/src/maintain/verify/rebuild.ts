import { HASH_PATTERN, type Hash, listed, RespoolError } from "@respool/model";
import { isLoss, type Log, type Store, UNCHECKED } from "@respool/store";
import { Rows } from "@respool/store/repair";
import { counted, short } from "./problems.ts";
import { areDocumentsWhole, type Review } from "./review-log.ts";

const MOST_LACKING = 100;

/** Why an index was left as it was. `lacking` are objects without which some op cannot be folded. */
export interface Refusal {
  reason: string;
  lacking: Hash[];
}

/**
 * Derives a session's index again from its documents, in one commit, unless that would lose an op. With `keepHeads`, it
 * also refuses to forget a head that nothing holds, since a peer may yet send it.
 */
export function rebuildIndex(store: Store, log: Log, review: Review, keepHeads: boolean): Refusal | undefined {
  if (!areDocumentsWhole(review)) return { reason: "its documents do not hold every op", lacking: [] };
  const rows = new Rows(store.database, log.id);
  const [before, heads] = [log.index.count() - review.foreign, rows.heads()];
  const { unindexed } = review;
  let lacking: Hash[] = [];

  const attempt = (mustWait: boolean): Refusal | undefined => {
    try {
      store.transaction(() => {
        for (const id of rows.damagedDrafts()) rows.mendDraft(id);
        log.derive(review.texts, ({ id }) => (mustWait && unindexed.has(id) ? UNCHECKED : undefined));
        const unshown = heads.filter((id) => !log.history.findPoint(id) && (keepHeads || unindexed.has(id)));
        const fewer = before - log.index.count();
        if (fewer <= 0 && unshown.length === 0) return;
        lacking = [];
        for (const { needs } of log.waitingForObjects())
          if (HASH_PATTERN.test(needs) && lacking.push(needs) === MOST_LACKING) break;
        const what = fewer > 0 ? counted(fewer, "op") : `op ${listed(unshown.map(short))}`;
        throw new RespoolError("STORE_DAMAGED", `${what} cannot be derived again`, "");
      });
      return undefined;
    } catch (error) {
      store.sessions.forgetRows();
      if (!isLoss(error)) throw error;
      return { reason: error.message.replace(/\.$/, ""), lacking: error.subject ? [error.subject] : lacking };
    }
  };
  // An op that the index lacks may have been waiting for a peer's objects, and must not show without them. Where the
  // rest builds on it, it was no such op.
  const mayHaveWaited = unindexed.size > 0 && before > 0 && store.shares.find(log.id) !== undefined;
  return mayHaveWaited && !attempt(true) ? undefined : attempt(false);
}
