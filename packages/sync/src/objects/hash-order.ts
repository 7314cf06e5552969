import type { Hash } from "@respool/model";
import type { Work } from "@respool/store";

/**
 * The distinct `hashes` that are `wanted`, roughly in order. Rows that are written in this order share their pages,
 * where each would otherwise add a page of its own to the commit.
 */
export async function inHashOrder(
  hashes: Iterable<Hash>,
  wanted: (hash: Hash) => boolean,
  work: Work,
): Promise<Hash[]> {
  const groups: Set<Hash>[] = [];
  for (const hash of hashes) {
    const start = Number.parseInt(hash.slice(0, 2), 16);
    if (wanted(hash)) groups[start] = (groups[start] ?? new Set<Hash>()).add(hash);
    await work.advance(0);
  }
  const ordered: Hash[] = [];
  for (const group of groups) for (const hash of group ?? []) ordered.push(hash);
  return ordered;
}
