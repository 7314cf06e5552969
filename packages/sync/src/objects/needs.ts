import { bodyObjectOf, claimOf, type Hash, type Op, objectsOfEntry, objectsOfTree, readOp } from "@respool/model";
import type { Log, Store, Work } from "@respool/store";
import { inHashOrder } from "./hash-order.ts";

const ROWS_AT_ONCE = 100;
/** How many ops have their objects listed together. */
const OPS_AT_ONCE = 1000;

/** Brings a session's holdings up to date. Nothing else adds this home's content to them, so it decides what peers can get. */
export type Lister = (log: Log, work: Work) => Promise<void>;

/** The objects that an op needs: its body, its files, a first op's tree. Only what is `held` is opened to find more. */
function* objectsOfOp(store: Store, op: Op, held: (hash: Hash) => boolean): Generator<[hash: Hash, isFile: boolean]> {
  const body = bodyObjectOf(op);
  if (body !== undefined) yield [body, false];
  if (op.kind === "message.appended" || (body !== undefined && !held(body))) return;
  const reading = readOp(store.objects, op);
  if ("invalid" in reading || reading.kind === "message.appended") return;
  for (const { after } of reading.body.changes ?? []) for (const hash of objectsOfEntry(after)) yield [hash, true];
  if (reading.kind !== "session.started" || op.parents.length > 0) return;
  for (const [hash, , isFile] of objectsOfTree(store.trees, reading.body.tree, new Set(), held)) yield [hash, isFile];
}

/**
 * The objects that must be here before this op can show, and whether each is. The test is the session's holdings and not
 * the store, so naming a hash never gives a peer another session's content. No op waits for a file that is withheld or
 * purged, except the one that releases it.
 */
export function* objectsNeeded(store: Store, log: Log, op: Op): Generator<[hash: Hash, isHeld: boolean]> {
  const { holdings, claims } = log;
  const isPurged = (hash: Hash): boolean => store.objects.absences.isPurged(hash) || claims.has("content.purged", hash);
  for (const [hash, isFile] of objectsOfOp(store, op, (hash) => holdings.has(hash)))
    yield [hash, holdings.has(hash) || (isFile && (claims.on(hash) !== undefined || isPurged(hash)))];
  const claim = claimOf(op);
  if (claim?.kind === "content.released")
    for (const hash of claim.hashes) yield [hash, holdings.has(hash) || isPurged(hash)];
}

/** Adds objects that the store has to a session's holdings, with their chunks. */
export async function hold(store: Store, { holdings }: Log, hashes: Iterable<Hash>, work: Work): Promise<void> {
  const isNew = (hash: Hash): boolean => !holdings.has(hash) && store.objects.has(hash);
  const wholes = await inHashOrder(hashes, isNew, work);
  for (let at = 0; at < wholes.length; at += ROWS_AT_ONCE) {
    const batch = wholes.slice(at, at + ROWS_AT_ONCE).filter((hash) => !store.objects.absences.isPurged(hash));
    store.transaction(() => {
      for (const hash of batch) for (const part of [...store.objects.parts(hash), hash]) holdings.add(part);
    }, false);
    await work.advance(batch.length);
  }
}

/** Adds to a session's holdings what its ops need, as far as they are cleared. Files that anyone holds back are left out. */
export async function listHoldings(
  store: Store,
  log: Log,
  work: Work,
  clearedUpTo = (): number => Number.MAX_SAFE_INTEGER,
): Promise<void> {
  const { holdings, index, history, claims, held } = log;
  for (;;) {
    const { ids, last } = index.namingObjects(holdings.listed, clearedUpTo(), OPS_AT_ONCE);
    if (last === undefined) return;
    const hashes: Hash[] = [];
    for (const id of ids) {
      for (const [hash, isFile] of objectsOfOp(store, history.op(id), (hash) => store.objects.has(hash))) {
        if (!isFile || !(held.find(hash) || claims.on(hash))) hashes.push(hash);
        await work.advance(0);
      }
      await work.advance(0);
    }
    await hold(store, log, hashes, work);
    await work.advance(0);
    store.transaction(() => (holdings.listed = last), false);
  }
}

/** The objects that these ops name, and those that the store has of them name in turn. */
export function* objectsOfOps(store: Store, ops: Op[]): Generator<Hash> {
  for (const op of ops) for (const [hash] of objectsOfOp(store, op, (hash) => store.objects.has(hash))) yield hash;
}
