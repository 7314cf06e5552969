import { childPath, type Hash, isWithin, type Op, objectsOfEntry, parseOp, readOp, Trees } from "@respool/model";
import { isLoss, type Log, type Store, type Work } from "@respool/store";

/** Where some content stands. */
export interface Place {
  hash: Hash;
  path: string;
}

/** The versions of a file, and everywhere else that the store has the same content. */
export interface Found {
  hashes: Set<Hash>;
  /** By session. */
  sessions: Map<Log, Place[]>;
  /** By folder id: the paths to leave alone there. */
  folders: Map<string, Set<string>>;
}

/** Finds every version at or under `path`, in `log` and in the sessions that share a folder with it. An empty file has nothing to erase. */
export async function findVersions(store: Store, log: Log, path: string, work: Work): Promise<Found> {
  // A long walk must not empty the cache that checkpoints use.
  const trees = new Trees(store.objects);
  const own = new Set(store.folders.checkoutsOf(log.id).map(({ folder }) => folder));
  for (const folder of own) own.add(store.worktrees.in(folder)?.origin ?? folder);
  const related = new Set([
    log.id,
    ...[...own].flatMap((folder) => store.sessions.byActivity(folder).map(({ id }) => id)),
  ]);

  const hashes = new Set<Hash>();
  const add = (hash: Hash): unknown => store.objects.describe(hash)?.size === 0 || hashes.add(hash);
  function* under(tree: Hash): Generator<Place> {
    const found = trees.find(tree, path);
    const entries = found?.type === "tree" ? trees.entries(found.hash, path) : [[path, found] as const];
    for (const [path, entry] of entries) for (const hash of objectsOfEntry(entry)) yield { hash, path };
  }
  work.begin("Finding its versions");
  const sources = [...related].map((id) => placesIn(store, store.sessions.get(id), under));
  for (const folder of own) sources.push(...store.folders.treesOf(folder).map(under));
  for (const places of sources) {
    for (const place of places) {
      if (place && isWithin(place.path, path)) add(place.hash);
      await work.advance(0);
    }
  }

  work.begin("Finding the same content elsewhere");
  const found: Found = { hashes, sessions: new Map(), folders: new Map() };
  const search = new TreeSearch(trees, hashes, work);
  for (const { id } of hashes.size > 0 ? store.sessions.byActivity() : []) {
    const other = store.sessions.get(id);
    const first = other.index.first();
    const places = first ? [...(await search.in(other.history.point(first.id).tree))] : [];
    for (const place of placesIn(store, other, () => [])) {
      if (place && hashes.has(place.hash)) places.push(place);
      await work.advance(0);
    }
    if (places.length > 0) found.sessions.set(other, places);
  }
  for (const { id, tree } of hashes.size > 0 ? store.folders.all() : []) {
    const paths = new Set((await search.in(tree)).map(({ path }) => path));
    // The file on disk may have a newer version than any that was captured.
    for (const place of own.has(id) ? (found.sessions.get(log) ?? []) : [])
      if (isWithin(place.path, path)) paths.add(place.path);
    if (paths.size > 0) found.folders.set(id, paths);
  }
  return found;
}

/** The files that a session's ops name, be they drafts or waiting. `undefined` follows each op, for the caller to rest. */
function* placesIn(store: Store, log: Log, inRoot: (tree: Hash) => Iterable<Place>): Generator<Place | undefined> {
  const { history, index } = log;
  function* ops(): Generator<Op | undefined> {
    for (const ids of [log.drafts(), index.all()])
      for (const id of ids) yield history.point(id).kind === "message.appended" ? undefined : history.op(id);
    for (const text of log.waitingTexts()) {
      const op = parseOp(text);
      if ("id" in op) yield op;
    }
  }
  for (const op of ops()) {
    yield undefined;
    try {
      const reading = op && readOp(store.objects, op);
      if (!reading || "invalid" in reading || reading.kind === "message.appended") continue;
      for (const { path, after } of reading.body.changes ?? [])
        for (const hash of objectsOfEntry(after)) yield { hash, path };
      if (reading.kind === "session.started" && op.id === index.first()?.id) yield* inRoot(reading.body.tree);
    } catch (error) {
      // An op that waits may still lack its body.
      if (!isLoss(error) || history.findPoint(op?.id ?? "")) throw error;
    }
  }
}

/** Looks for some content in trees. They share most of their folders, so each is searched once. */
class TreeSearch {
  readonly #trees: Trees;
  readonly #hashes: ReadonlySet<Hash>;
  readonly #work: Work;
  readonly #known = new Map<Hash, Place[]>();

  constructor(trees: Trees, hashes: ReadonlySet<Hash>, work: Work) {
    this.#trees = trees;
    this.#hashes = hashes;
    this.#work = work;
  }

  async in(tree: Hash): Promise<Place[]> {
    let places = this.#known.get(tree);
    if (places) return places;
    places = [];
    for (const [name, child] of this.#trees.children(tree)) {
      if (child.type === "tree")
        for (const { hash, path } of await this.in(child.hash)) places.push({ hash, path: childPath(name, path) });
      else for (const hash of objectsOfEntry(child)) if (this.#hashes.has(hash)) places.push({ hash, path: name });
    }
    await this.#work.advance(0);
    this.#known.set(tree, places);
    return places;
  }
}
