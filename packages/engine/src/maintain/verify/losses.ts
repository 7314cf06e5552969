import {
  bodyObjectOf,
  type Chat,
  childPath,
  decodeNode,
  EMPTY_TREE,
  type Hash,
  listed,
  objectsOfEntry,
  type TreeNode,
} from "@respool/model";
import type { Log, Store, Work } from "@respool/store";
import { type DiskMap, type Ledger, unlessLost } from "@respool/store/repair";
import { counted, type Problems, Reach, short } from "./problems.ts";

/** So many lost objects are told one by one, and the rest together. */
const MOST_NAMED = 50;
const MOST_PATHS = 5;
const MOST_REMEMBERED = 50_000;

const BEYOND_REPAIR =
  "No sound copy was found. Points that do not need it still work. To bring it back, connect a peer that has it, put " +
  "the same bytes anywhere in a checkout, or restore an archive of the session, and repair again. " +
  "`respool sessions remove` gives the session up.";

/** A needed object that cannot be read. For a body, `path` is the op's id. */
export interface Lost {
  kind: "file" | "node" | "body" | "part" | "other";
  path: string;
}

/** Each loss that is told has a bit, and a tree or a conversation has the bits of all that it lacks. */
type Mask = bigint;

interface Told {
  bit: Mask;
  kind: Lost["kind"];
  paths: Set<string>;
  reach: Reach;
  /** The folders whose captures need it. */
  dirs: Set<string>;
}

/** Finds what points need and the store cannot give. Each tree node is read once, and what is known of it is kept on disk. */
export class Losses {
  readonly lost: DiskMap<Lost>;
  /** A session's id, a space, and the hash of a lost object that it needs. */
  readonly needs: DiskMap<true>;
  readonly absent: DiskMap<true>;
  readonly #store: Store;
  readonly #work: Work;
  readonly #unreadable: DiskMap<true>;
  /** The nodes with nothing lost below them. */
  readonly #whole: DiskMap<true>;
  /** For the session in hand: the masks of its other nodes, of its cells, and of its messages. */
  readonly #masks: DiskMap<string>;
  readonly #recent = new Set<string>();
  readonly #told = new Map<Hash | "others", Told>();
  #session = "";
  #lacksMessage = false;

  constructor(store: Store, ledger: Ledger, unreadable: DiskMap<true>, work: Work) {
    this.#store = store;
    this.#work = work;
    this.#unreadable = unreadable;
    this.lost = ledger.map();
    this.needs = ledger.map();
    this.absent = ledger.map();
    this.#whole = ledger.map();
    this.#masks = ledger.map();
  }

  /** Gives whether any of its points lacks anything. A row of the index that is damaged is passed over. */
  async inSession(log: Log): Promise<boolean> {
    this.#begin(log.id);
    let any = 0n;
    for (const id of log.index.all()) {
      await this.#work.advance();
      const [op, point] = [unlessLost(() => log.history.op(id)), unlessLost(() => log.history.point(id))];
      const body = op && bodyObjectOf(op);
      let mask = body && this.#isLost(body) ? this.#note(body, "body", id) : 0n;
      if (mask) this.#lacksMessage = this.#masks.add(`message ${id}`, `${mask}`);
      if (point) mask |= await this.#inTree(point.tree, "");
      if (point && this.#lacksMessage) mask |= unlessLost(() => this.#inChat(log, point.chat)) ?? 0n;
      for (const { reach } of this.#toldIn(mask)) reach.add(log.id, id);
      any |= mask;
    }
    return any !== 0n;
  }

  /** Gives whether any of the trees that a folder's captures have left lacks anything. */
  async inFolder(dir: string, trees: Iterable<Hash>): Promise<boolean> {
    this.#begin("");
    let mask = 0n;
    for (const tree of trees) mask |= await this.#inTree(`${tree}`, "");
    for (const { dirs } of this.#toldIn(mask)) if (dirs.size < MOST_PATHS) dirs.add(dir);
    return mask !== 0n;
  }

  report(problems: Problems): void {
    for (const [hash, { kind, paths, reach, dirs }] of this.#told) {
      const names = [...paths].map((path) => path || ".");
      const state = hash !== "others" && this.#unreadable.has(hash) ? "damaged" : "missing";
      const what = {
        body: `The body of op ${short(names[0] ?? "")}`,
        node: `The listing of the folder ${listed(names)}`,
      };
      const told =
        hash === "others"
          ? `${counted(this.lost.size - MOST_NAMED, "more object")} are missing or damaged.`
          : `${kind === "body" || kind === "node" ? what[kind] : `The content of ${listed(names)}`} is ${state} (object ${hash}).`;
      const message = dirs.size > 0 ? `${told} The last capture of ${listed([...dirs])} needs it.` : told;
      const about = { ...(hash !== "others" && { subject: hash }), paths: kind === "body" ? [] : names };
      problems.add({ kind: "object", message, ...about, ...reach.fields }, BEYOND_REPAIR);
    }
  }

  #begin(session: string): void {
    this.#session = session;
    this.#lacksMessage = false;
    this.#masks.clear();
  }

  async #inTree(hash: Hash, path: string): Promise<Mask> {
    if (hash === EMPTY_TREE || this.#recent.has(`node ${hash}`)) return 0n;
    const known = this.#masks.get(hash);
    if (known !== undefined) return BigInt(known);
    let mask = 0n;
    if (!this.#whole.has(hash)) {
      await this.#work.advance(0);
      const node = unlessLost(() => decodeNode(hash, this.#store.objects.get(hash)));
      mask = node ? await this.#inNode(node, path) : this.#note(hash, "node", path);
      if (mask) this.#masks.add(hash, `${mask}`);
      else this.#whole.add(hash, true);
    }
    if (!mask) this.#remember(`node ${hash}`);
    return mask;
  }

  async #inNode(node: TreeNode, path: string): Promise<Mask> {
    let mask = 0n;
    for (const shard of "shards" in node ? node.shards : []) if (shard) mask |= await this.#inTree(shard.hash, path);
    for (const [name, child] of "children" in node ? node.children : []) {
      if (child.type === "tree") mask |= await this.#inTree(child.hash, childPath(path, name));
      else
        for (const hash of objectsOfEntry(child))
          if (this.#isLost(hash)) mask |= this.#note(hash, "file", childPath(path, name));
    }
    return mask;
  }

  #inChat({ history }: Log, chat: Chat): Mask {
    const unknown: number[] = [];
    let known: string | undefined;
    for (let id = chat; id !== null && known === undefined; ) {
      known = this.#masks.get(`cell ${id}`);
      if (known === undefined) unknown.push(id);
      id = history.cell(id).previous;
    }
    let mask = BigInt(known ?? 0);
    for (const id of unknown.reverse()) {
      mask |= BigInt(this.#masks.get(`message ${history.cell(id).message}`) ?? 0);
      this.#masks.add(`cell ${id}`, `${mask}`);
    }
    return mask;
  }

  #isLost(hash: Hash): boolean {
    if (this.#recent.has(hash)) return false;
    const { objects } = this.#store;
    if (objects.absences.isPurged(hash) || objects.absence(hash)) this.absent.add(hash, true);
    else if (!objects.describe(hash) || this.#unreadable.has(hash)) return true;
    this.#remember(hash);
    return false;
  }

  #remember(key: string): void {
    if (this.#recent.size === MOST_REMEMBERED) this.#recent.clear();
    this.#recent.add(key);
  }

  #note(hash: Hash, kind: Lost["kind"], path: string): Mask {
    this.lost.add(hash, { kind, path });
    this.needs.add(`${this.#session} ${hash}`, true);
    const key = this.#told.has(hash) || this.#told.size < MOST_NAMED ? hash : "others";
    const told = this.#told.get(key) ?? {
      bit: 1n << BigInt(this.#told.size),
      kind: key === hash ? kind : "file",
      paths: new Set<string>(),
      reach: new Reach(),
      dirs: new Set<string>(),
    };
    this.#told.set(key, told);
    if (told.paths.size < MOST_PATHS && (key === hash || kind !== "body")) told.paths.add(path);
    return told.bit;
  }

  #toldIn(mask: Mask): Told[] {
    return mask ? [...this.#told.values()].filter(({ bit }) => mask & bit) : [];
  }
}
