import { divergedOps } from "./divergence.ts";
import { comparePoints, Frontier } from "./graph.ts";
import type { History, Point } from "./history.ts";
import type { Body, OpId, Part } from "./op.ts";

const CHAT = 1n;
const FILES = 2n;
/** Reaches rewound ops too: they are still part of what a branch has seen. */
const ANCESTRY = 4n;

/** The kinds that make up most of a log, and never turn a story aside. Their bodies are not read. */
const PLAIN_KINDS = new Set(["message.appended", "file.patched", "snapshot.taken", "branch.joined", "message.picked"]);

/** An op in a story, and which of its halves still count. */
export interface Step {
  point: Point;
  chat: boolean;
  files: boolean;
  /** Its body, if it is a rewind that has not been undone. */
  rewinds?: Body<"session.rewound">;
  /** An undo has taken it out of force. */
  undone?: boolean;
}

/** Widens a story to all that a branch has seen of one part: it also walks into the source of each merge that stands. */
export interface Lineage {
  part: Part;
  /** The kinds behind which it also walks what they took back. */
  behind: readonly string[];
}

/** Where a story stands, as JSON, so that a later page can go on from it. */
export interface Bookmark {
  frontier: [id: OpId, bits: number][];
  inverted: OpId[];
  passed: [rewind: OpId, bits: number][];
}

/**
 * Walks the ops that led to a point, newest first, leaving out what was rewound:
 * from a rewind or a rebase that is still in force, it goes on at its target.
 */
export class Story {
  readonly #history: History;
  readonly #frontier: Frontier;
  /** Ops ahead that an undo or redo has taken out of force. */
  readonly #inverted: Set<OpId>;
  /** Rewinds that took back ops which a concurrent path still leads to, and those ops. */
  #passed: { rewind: OpId; bits: bigint; taken: Set<OpId>; lowest: number }[] = [];

  readonly #lineage: Lineage | undefined;

  constructor(history: History, from: OpId | Bookmark, lineage?: Lineage) {
    const bits = Number(CHAT | FILES | (lineage?.behind.length ? ANCESTRY : 0n));
    const start: Bookmark = typeof from === "string" ? { frontier: [[from, bits]], inverted: [], passed: [] } : from;
    this.#lineage = lineage;
    this.#history = history;
    this.#frontier = new Frontier(history);
    this.#inverted = new Set(start.inverted);
    for (const [id, bits] of start.frontier) this.#frontier.add(id, BigInt(bits));
    for (const [id, bits] of start.passed) this.#pass(history.point(id), BigInt(bits));
  }

  peek(): Point | undefined {
    return this.#frontier.peek();
  }

  /** The ops that the walk has reached, and not yet given. */
  get ahead(): OpId[] {
    return this.#frontier.entries().map(([id]) => id);
  }

  /** Whether it has passed all that the rewinds and undos so far took back. */
  get isSettled(): boolean {
    return this.#inverted.size === 0 && this.#frontier.allHave(CHAT | FILES);
  }

  next(): Step | undefined {
    const taken = this.#frontier.take();
    if (!taken) return undefined;
    const [point, reached] = taken;
    this.#passed = this.#passed.filter(({ lowest }) => lowest <= point.generation);
    const bits = this.#passed.reduce(
      (left, passed) => (passed.taken.has(point.id) ? left & ~passed.bits : left),
      reached,
    );
    const step: Step = { point, chat: (bits & CHAT) !== 0n, files: (bits & FILES) !== 0n };
    const turns = !PLAIN_KINDS.has(point.kind) && (reached & (CHAT | FILES)) !== 0n;
    const kept = turns ? this.#turn(step, reached) : reached;
    if (kept !== 0n) for (const parent of point.parents) this.#frontier.add(parent, kept);
    return step;
  }

  /** Follows where an op points, and gives the bits that go on to its parents. */
  #turn(step: Step, reached: bigint): bigint {
    const { point } = step;
    const { kind, body } = this.#history.reading(point.id);
    if (this.#inverted.delete(point.id)) {
      step.undone = true;
      if (!("since" in body) || body.since === undefined) return reached;
      this.#frontier.add(body.since, reached);
      return 0n;
    }
    if ("inverts" in body) this.#inverted.add(body.inverts);
    const part = this.#lineage?.part;
    if (kind === "branch.merged" && part && step[part] && (body.only ?? part) === part)
      this.#frontier.add(body.from, CHAT | FILES);
    if (!("to" in body) || body.to === undefined) return reached;

    let kept = this.#lineage?.behind.includes(kind) ? reached & ANCESTRY : 0n;
    if (kind === "session.rewound") {
      step.rewinds = body;
      kept |= reached & (body.only === "files" ? CHAT : body.only === "chat" ? FILES : 0n);
    }
    const moved = reached & ~kept;
    if (this.#frontier.entries().some(([, other]) => other & moved & ~ANCESTRY)) this.#pass(point, moved);
    if (moved) this.#frontier.add(body.to, moved | (reached & ANCESTRY));
    return kept;
  }

  bookmark(): Bookmark {
    const frontier = this.#frontier.entries().map(([id, bits]): [OpId, number] => [id, Number(bits)]);
    const passed = this.#passed.map(({ rewind, bits }): [OpId, number] => [rewind, Number(bits)]);
    return { frontier, inverted: [...this.#inverted].sort(), passed };
  }

  #pass({ id, parents }: Point, bits: bigint): void {
    const { body } = this.#history.reading(id);
    if (!("to" in body) || body.to === undefined) return;
    const ops = divergedOps(this.#history, [...parents, body.to]).filter(({ seenBy }) => seenBy === 1n);
    const taken = new Set(ops.map(({ point }) => point.id));
    if (ops[0]) this.#passed.push({ rewind: id, bits, taken, lowest: ops[0].point.generation });
  }
}

/** A partial rewind takes back only the messages, or only the file changes. */
export function stillCounts({ point, chat, files }: Step): boolean {
  return point.kind === "message.appended" || point.kind.startsWith("context.")
    ? chat
    : point.kind === "file.patched"
      ? files
      : chat || files;
}

/** A generation at and below which the stories of all these points are the same. It reads only back to where they meet. */
export function sharedFloor(history: History, ids: readonly OpId[], lineage?: Lineage): number {
  const stories = ids.map((id) => new Story(history, id, lineage));
  for (;;) {
    const next = stories.flatMap((story) => story.peek() ?? []).sort(comparePoints);
    const newest = next.at(-1);
    if (!newest || next.length < stories.length) return -1;
    const there = stories.filter((story) => story.peek()?.id === newest.id);
    const isSame = (): boolean => new Set(stories.map((story) => JSON.stringify(story.bookmark()))).size === 1;
    if (there.length === stories.length && isSame()) return newest.generation - 1;
    for (const story of there) story.next();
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
