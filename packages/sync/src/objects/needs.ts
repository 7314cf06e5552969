import { bodyObjectOf, type Hash, type Op, objectsOfEntry, objectsOfTree, readOp } from "@respool/model";
import type { Log, Store, Work } from "@respool/store";

/** Each row goes to a page of its own, so a larger commit would hold up other sessions. */
const BATCH = 100;

/** The objects that an op needs: its body, its files, a first op's tree. Only what is `held` is opened to find more. */
function* objectsOfOp(store: Store, op: Op, held: (hash: Hash) => boolean): Generator<Hash> {
  const body = bodyObjectOf(op);
  if (body !== undefined) yield body;
  if (op.kind === "message.appended" || (body !== undefined && !held(body))) return;
  const reading = readOp(store.objects, op);
  if ("invalid" in reading || reading.kind === "message.appended") return;
  for (const { after } of reading.body.changes ?? []) yield* objectsOfEntry(after);
  if (reading.kind !== "session.started" || op.parents.length > 0) return;
  for (const [hash] of objectsOfTree(store.trees, reading.body.tree, new Set(), held)) yield hash;
}

/**
 * The objects that must be here before this op can show, and whether each is. The test is the session's holdings and not
 * the store, so naming a hash never gives a peer another session's content.
 */
export function* objectsNeeded(store: Store, { holdings }: Log, op: Op): Generator<[hash: Hash, isHeld: boolean]> {
  for (const hash of objectsOfOp(store, op, (hash) => holdings.has(hash))) yield [hash, holdings.has(hash)];
}

/** Adds objects that the store has to a session's holdings, with their chunks. */
export async function hold(store: Store, { holdings }: Log, hashes: Iterable<Hash>, work: Work): Promise<void> {
  const batch: Hash[] = [];
  const flush = (): void =>
    store.transaction(() => {
      for (const hash of batch.splice(0)) holdings.add(hash);
    }, false);
  for (const hash of hashes) {
    await work.advance();
    if (holdings.has(hash) || !store.objects.has(hash)) continue;
    for (const part of store.objects.parts(hash)) batch.push(part);
    if (batch.push(hash) >= BATCH) flush();
  }
  if (batch.length > 0) flush();
}

/** Brings a session's holdings up to date with its ops. */
export async function listHoldings(store: Store, log: Log, work: Work): Promise<void> {
  const { holdings, index, history } = log;
  for (let page = index.after(holdings.listed, BATCH); page.length > 0; page = index.after(holdings.listed, BATCH)) {
    const ops = page.map(({ id }) => history.op(id));
    await hold(store, log, objectsOfOps(store, ops), work);
    store.transaction(() => (holdings.listed = page.at(-1)?.seq ?? 0), false);
    await work.advance(0);
  }
}

/** The objects that these ops name, and those that the store has of them name in turn. */
export function* objectsOfOps(store: Store, ops: Op[]): Generator<Hash> {
  for (const op of ops) yield* objectsOfOp(store, op, (hash) => store.objects.has(hash));
}
