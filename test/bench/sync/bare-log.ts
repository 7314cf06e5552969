import { EventEmitter, once } from "node:events";
import { type AutomergeUrl, type DocHandle, ImmutableString, type Repo } from "@automerge/automerge-repo";

interface LogDocument {
  ops: ImmutableString[];
  segments: ImmutableString[];
}

/** Op texts in automerge-repo documents, with nothing checked, derived or stored. Emits `op` for each new text of the root. */
export class BareLog extends EventEmitter<{ op: [text: string]; grew: [] }> {
  readonly root: DocHandle<LogDocument>;
  readonly #repo: Repo;
  readonly #segments = new Map<string, DocHandle<LogDocument> | undefined>();

  private constructor(repo: Repo, root: DocHandle<LogDocument>) {
    super();
    this.#repo = repo;
    this.root = root;
    root.on("change", ({ patches, doc }) => {
      for (const patch of this.listenerCount("op") > 0 ? patches : []) {
        if (patch.action === "insert" && patch.path[0] === "ops")
          for (const op of patch.values) this.emit("op", `${op}`);
      }
      for (const { val } of doc.segments) if (!this.#segments.has(val)) void this.#open(val as AutomergeUrl);
      this.emit("grew");
    });
  }

  /** A new log, or the one at `url`. */
  static async open(repo: Repo, url?: AutomergeUrl): Promise<BareLog> {
    return new BareLog(repo, url ? await repo.find(url) : repo.create<LogDocument>({ ops: [], segments: [] }));
  }

  /** Adds texts to the root, in one change. */
  push(texts: string[], handle = this.root): void {
    handle.change(({ ops }) => ops.push(...texts.map((text) => new ImmutableString(text))));
  }

  /** Adds texts in one change to a new document, which the root names. */
  pushSegment(texts: string[]): void {
    const segment = this.#repo.create<LogDocument>({ ops: [], segments: [] });
    this.push(texts, segment);
    this.root.change(({ segments }) => segments.push(new ImmutableString(segment.url)));
  }

  texts(): string[] {
    const segments = this.root.doc().segments.map(({ val }) => this.#segments.get(val));
    return [this.root, ...segments].flatMap((handle) => handle?.doc().ops.map(String) ?? []);
  }

  /** Resolves once the documents hold this many texts. */
  async holds(count: number): Promise<void> {
    const held = (): number =>
      [this.root, ...this.#segments.values()].reduce((sum, handle) => sum + (handle?.doc().ops.length ?? 0), 0);
    while (held() < count) await once(this, "grew");
  }

  async #open(url: AutomergeUrl): Promise<void> {
    this.#segments.set(url, undefined);
    const segment = await this.#repo.find<LogDocument>(url);
    this.#segments.set(
      url,
      segment.on("change", () => this.emit("grew")),
    );
    this.emit("grew");
  }
}
