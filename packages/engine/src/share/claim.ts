import { CLAIMS_BRANCH, type ClaimKind, type Hash, present } from "@respool/model";
import type { Log } from "@respool/store";
import type { Engine } from "../engine.ts";
import { writeOwnOp } from "../secrets/write-own-op.ts";

/** With these, a body stays under the size at which it would be stored apart, where a waiting op's could not be read. */
const HASHES_IN_OP = 32;
const PATH_LENGTH = 250;

/** Records something about this content in the log, unless an op says so already. Call in a transaction. */
export function claim(
  engine: Engine,
  log: Log,
  author: string,
  kind: ClaimKind,
  files: Iterable<{ hash: Hash; path: string }>,
): void {
  const paths = new Map<Hash, string>();
  for (const { hash, path } of files) if (!paths.has(hash) && !log.claims.has(kind, hash)) paths.set(hash, path);
  const byPath = new Map<string, Hash[]>();
  for (const [hash, path] of paths) if (!byPath.get(path)?.push(hash)) byPath.set(path, [hash]);
  for (const [path, all] of byPath) {
    for (let at = 0; at < all.length; at += HASHES_IN_OP) {
      const parent = log.branch(CLAIMS_BRANCH)?.heads[0] ?? present(log.index.first(), "a first op").id;
      const header = { parents: [parent], branch: CLAIMS_BRANCH, author, time: engine.clock() };
      const body = { path: path.slice(-PATH_LENGTH).toWellFormed(), hashes: all.slice(at, at + HASHES_IN_OP) };
      log.append(writeOwnOp(engine, log, header, { kind, body }));
    }
  }
}
