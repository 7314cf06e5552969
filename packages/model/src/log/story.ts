import { comparePoints, Frontier } from "./graph.ts";
import type { History, Point } from "./history.ts";
import type { OpId } from "./op.ts";

const CHAT = 1n;
const FILES = 2n;

/** An op in a story, and which of its halves still count. */
export interface Step {
  point: Point;
  chat: boolean;
  files: boolean;
}

/** Where a story stands, as JSON, so that a later page can go on from it. */
export interface Bookmark {
  frontier: [id: OpId, bits: number][];
  inverted: OpId[];
}

/**
 * Walks the ops that led to a point, newest first, leaving out what was rewound:
 * from a rewind that is still in force, it goes on at that rewind's target.
 */
export class Story {
  readonly #history: History;
  readonly #frontier: Frontier;
  /** Ops ahead that an undo or redo has taken out of force. */
  readonly #inverted: Set<OpId>;

  constructor(history: History, from: OpId | Bookmark) {
    const start: Bookmark =
      typeof from === "string" ? { frontier: [[from, Number(CHAT | FILES)]], inverted: [] } : from;
    this.#history = history;
    this.#frontier = new Frontier(history);
    this.#inverted = new Set(start.inverted);
    for (const [id, bits] of start.frontier) this.#frontier.add(id, BigInt(bits));
  }

  peek(): Point | undefined {
    return this.#frontier.peek();
  }

  next(): Step | undefined {
    const taken = this.#frontier.take();
    if (!taken) return undefined;
    const [point, bits] = taken;
    let kept = bits;
    if (!this.#inverted.delete(point.id) && point.kind.startsWith("session.")) {
      const { kind, body } = this.#history.reading(point.id);
      if ("inverts" in body) this.#inverted.add(body.inverts);
      if (kind === "session.rewound") {
        kept &= body.only === "files" ? CHAT : body.only === "chat" ? FILES : 0n;
        if (kept !== bits) this.#frontier.add(body.to, bits & ~kept);
      }
    }
    if (kept !== 0n) for (const parent of point.parents) this.#frontier.add(parent, kept);
    return { point, chat: (bits & CHAT) !== 0n, files: (bits & FILES) !== 0n };
  }

  bookmark(): Bookmark {
    const frontier = this.#frontier.entries().map(([id, bits]): [OpId, number] => [id, Number(bits)]);
    return { frontier, inverted: [...this.#inverted].sort() };
  }
}

/** The ops whose file changes count at `head` but not at `target`: what a rewind from one to the other takes back. */
export function fileOpsTakenBack(history: History, head: OpId, target: OpId): Point[] {
  const [ours, theirs] = [new Story(history, head), new Story(history, target)];
  const taken: Point[] = [];
  for (let point = ours.peek(); point; point = ours.peek()) {
    const other = theirs.peek();
    const order = other ? comparePoints(point, other) : 1;
    if (order === 0 && JSON.stringify(ours.bookmark()) === JSON.stringify(theirs.bookmark())) break;
    const countsThere = order <= 0 && theirs.next()?.files;
    if (order >= 0 && ours.next()?.files && !countsThere) taken.push(point);
  }
  return taken;
}
