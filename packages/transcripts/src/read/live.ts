import type { Message, Native } from "@respool/model";
import { type Agent, READERS } from "../formats/index.ts";
import { Splitter } from "./splitter.ts";
import { Findings, type Reader, type Step } from "./step.ts";

/** One thing that a running agent's transcript has said. Others are named as in `name`; null is the start. */
export type Heard = { name: string; after: string | null; time?: number } & (
  | { kind: "message"; message: Message }
  /** Only the messages `keeps` stay, after the summary. */
  | { kind: "summary"; message: Message; keeps: string[] }
  | { kind: "back"; to: string | null; native: Native }
);

/** A step without its content. Bookkeeping has the node of what it follows. */
interface Node {
  name: string;
  parent: Node | undefined;
  isMessage: boolean;
}

/** Reads a transcript while its agent writes it. Each row is read once, so the cost follows what is new. */
export class LiveTranscript {
  readonly #agent: Agent;
  readonly #ofSubagent: boolean;
  readonly #splitter = new Splitter();
  readonly #reader: Reader;
  readonly #nodes: (Node | undefined)[] = [];
  readonly #named = new Map<string, Node | undefined>();
  #newest: Node | undefined;
  /** Bookkeeping goes with the next message. */
  #bookkeeping: string[] = [];

  /** A main transcript may also hold its subagents' rows, which are passed over. */
  constructor(agent: Agent, ofSubagent = false) {
    this.#agent = agent;
    this.#ofSubagent = ofSubagent;
    this.#reader = READERS[agent].read(new Findings(), {});
  }

  /** Takes more text, which may end inside a row. A reply that may still grow is held back. */
  *write(text: string): Generator<Heard> {
    for (const row of this.#splitter.write(text)) yield* this.#hear(this.#reader.read(row));
  }

  /** What can be taken as said, now that all the text so far has been written. */
  settle(): Generator<Heard> {
    return this.#hear(this.#reader.settle?.() ?? []);
  }

  /** All that is held back. */
  flush(): Generator<Heard> {
    return this.#hear(this.#reader.end?.() ?? []);
  }

  /** The last thing said at or before the row `name`. `undefined` if there is no such row. */
  saidBy(name: string): string | null | undefined {
    return this.#named.has(name) ? (this.#named.get(name)?.name ?? null) : undefined;
  }

  *#hear(steps: Iterable<Step>): Generator<Heard> {
    for (const step of steps) {
      const [name, parent] = [step.name ?? `#${step.id}`, this.#at(step.parent)];
      const isOwn = this.#ofSubagent || step.subagent === undefined;
      const speaks = isOwn && (step.message !== undefined || step.back !== undefined);
      const node = speaks ? { name, parent, isMessage: !step.compacts && !step.back } : parent;
      this.#nodes[step.id] = node;
      this.#named.set(name, node);
      if (isOwn) this.#bookkeeping = this.#bookkeeping.concat(step.records);
      if (speaks) yield this.#heard(step, name, parent);
      if (speaks) [this.#newest, this.#bookkeeping] = [node, []];
    }
  }

  #heard({ message, compacts, back, records, time }: Step, name: string, parent: Node | undefined): Heard {
    const native: Native = {
      agent: this.#agent,
      records: this.#bookkeeping,
      row: name,
      midway: records.length === 0 || undefined,
      // After a fork, rows that it depends on are with a message that was left.
      detached: parent !== this.#newest || undefined,
    };
    const place = { name, after: parent?.name ?? null, time };
    if (!message) return { ...place, kind: "back", to: this.#at(back?.to)?.name ?? null, native };
    if (!compacts) return { ...place, kind: "message", message: { ...message, native } };
    return { ...place, kind: "summary", message: { ...message, native }, keeps: this.#kept(compacts.keepFrom, parent) };
  }

  #kept(from: number | undefined, to: Node | undefined): string[] {
    if (from === undefined) return [];
    const [first, names] = [this.#at(from), [] as string[]];
    const startsAtMessage = this.#nodes.indexOf(first) === from;
    for (let node = to; ; node = node.parent) {
      if (node?.isMessage && (node !== first || startsAtMessage)) names.push(node.name);
      if (node === first) return names.reverse();
      if (!node) return [];
    }
  }

  #at(id: number | undefined): Node | undefined {
    return id === undefined ? undefined : this.#nodes[id];
  }
}
