import { type Block, hashOf } from "@respool/model";
import type { Step } from "./step.ts";

/** The key of the place before any message. */
export const START = "start";
const KEY_LENGTH = 32;
/** A longer image counts in a key by its hash. */
const LONG_IMAGE = 16 * 1024;

/** A step without its content. */
export interface Node {
  parent?: Node;
  /** Names the conversation up to here, however the file is laid out. Bookkeeping has the key of what it follows. */
  key: string;
  kind: "message" | "summary" | "back" | "bookkeeping";
  subagent?: string;
  /** Unset for bookkeeping that leads to no message. */
  branch?: string;
  /** How many steps on a branch follow it directly. */
  children: number;
}

/** The shape of a transcript: small enough to hold whole, and all that is needed to know each step's branch. */
export class Outline {
  readonly nodes: Node[] = [];
  /** Comparing an image with the last costs far less than hashing it. */
  #lastImage = { data: "", hash: "" };

  add(step: Step): void {
    const parent = this.at(step.parent);
    const said = step.compacts ? "summary" : "message";
    const kind = step.message ? said : step.back ? "back" : "bookkeeping";
    this.nodes.push({ parent, key: this.keyOf(step), kind, subagent: step.subagent, children: 0 });
  }

  at(id: number | undefined): Node | undefined {
    return id === undefined ? undefined : this.nodes[id];
  }

  keyAt(id: number | undefined): string {
    return this.at(id)?.key ?? START;
  }

  keyOf({ parent, message, back, time, subagent, records }: Step): string {
    if (!message && !back) return this.keyAt(parent);
    const said = message && { ...message, content: message.content.map((block) => this.#brief(block)) };
    const identity = [this.keyAt(parent), subagent, time, records.length, said ?? this.keyAt(back?.to)];
    return hashOf(JSON.stringify(identity)).slice(0, KEY_LENGTH);
  }

  #brief(block: Block): unknown {
    if (block.type === "tool-result" && typeof block.content !== "string")
      return { ...block, content: block.content.map((part) => this.#brief(part)) };
    if (block.type !== "image" || block.data.length < LONG_IMAGE) return block;
    if (block.data !== this.#lastImage.data) this.#lastImage = { data: block.data, hash: hashOf(block.data) };
    return { ...block, data: [this.#lastImage.hash] };
  }

  /** The keys of the messages from the step `from` up to the step `to`. None, if `from` is not on the way there. */
  messagesBetween(from: number | undefined, to: number | undefined): string[] {
    const [first, keys] = [this.at(from), [] as string[]];
    for (let node = first && this.at(to); node; node = node.parent) {
      if (node.kind === "message") keys.push(node.key);
      if (node === first) return keys.reverse();
    }
    return [];
  }

  /**
   * Puts the way to `live` on the branch `trunk`, and every other message on a branch that keeps its name as the file
   * grows. Gives the last node of each branch, the trunk's last.
   */
  assignBranches(live: Node | undefined, trunk: string): Map<string, Node> {
    const needed = new Set<Node>();
    for (const end of [live, ...this.nodes.filter(({ kind }) => kind !== "bookkeeping")])
      for (let node = end; node && !needed.has(node); node = node.parent) needed.add(node);
    for (let node = live; node; node = node.parent) node.branch = trunk;

    const ends = new Map<string, Node>();
    for (const node of this.nodes.filter((candidate) => needed.has(candidate))) {
      const { parent } = node;
      if (parent) parent.children++;
      if (node.branch === trunk) continue;
      // Bookkeeping goes with each message that follows it, and so is on no branch of its own.
      const said = node.kind === "bookkeeping" ? undefined : lastSaid(parent);
      const inherited = said?.branch !== undefined && ends.get(said.branch) === said ? said.branch : undefined;
      node.branch = node.kind === "bookkeeping" ? "" : (inherited ?? newBranch(node, ends));
      if (node.branch) ends.set(node.branch, node);
    }
    return live ? ends.set(trunk, live) : ends;
  }
}

function lastSaid(start: Node | undefined): Node | undefined {
  let node = start;
  while (node?.kind === "bookkeeping") node = node.parent;
  return node;
}

function newBranch({ subagent, key }: Node, taken: ReadonlyMap<string, Node>): string {
  if (subagent === undefined) return forkName(key);
  const name = subagentBranch(subagent);
  return taken.has(name) ? `${name}-${key.slice(0, 8)}` : name;
}

export function forkName(key: string): string {
  return `fork/${key.slice(0, 8)}`;
}

export function subagentBranch(subagent: string): string {
  return `subagent/${subagent.replace(/[^\w-]/g, "_").slice(0, 64)}`;
}
