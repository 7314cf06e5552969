import assert from "node:assert/strict";
import type { Op, OpId } from "@respool/model";
import type { Random } from "../support/random.ts";
import type { Author } from "./author.ts";
import { ChatOracle } from "./chat-oracle.ts";
import { FileOracle } from "./file-oracle.ts";
import { Causality } from "./ledger.ts";
import { Network } from "./network.ts";
import type { File, Replica } from "./replica.ts";

/** A point as a user sees it. */
export interface View {
  id: OpId;
  chat: OpId[];
  files: File[];
}

/** One run: the authors, their network, and the oracles that hold each point to what was done before it. */
export class World {
  readonly random: Random;
  readonly authors: Author[];
  readonly network: Network;
  readonly causality = new Causality();
  readonly chat = new ChatOracle(this.causality);
  readonly files = new FileOracle(this.causality);
  /** Every point that has been checked, as the first replica to reach it saw it. */
  readonly views = new Map<OpId, View>();
  /** The text of every op, drafts included, parents first. */
  readonly texts = new Map<OpId, string>();
  readonly #trace: (line: string) => void;
  readonly #prefix: string;
  #lines = 0;

  constructor(random: Random, replicas: Replica[], first: Op, trace: (line: string) => void) {
    this.random = random;
    this.authors = replicas.map((replica) => ({ replica, visited: [first.id], undo: [], redo: [] }));
    this.network = new Network(random, this.authors);
    this.#trace = trace;
    this.#prefix = first.id.slice(0, 6);
  }

  /** Lines that nobody has written before, in this run or in another whose objects are still in the stores. */
  newLines(count: number): string[] {
    return Array.from({ length: count }, () => `${this.#prefix}.${String(++this.#lines).padStart(3, "0")}`);
  }

  /** The author's current point, which may be a join made just now. */
  look(author: Author): View {
    const { id } = author.replica.scope.head;
    if (author.visited.at(-1) !== id) author.visited.push(id);
    return this.views.get(id) ?? this.made(author, id, () => {});
  }

  /** Takes in a new op. `explain` tells the oracles what it was meant to do, and then they check its point. */
  made({ replica }: Author, id: OpId, explain: (view: View) => void): View {
    const text = replica.textOf(id);
    const { kind, parents, body } = JSON.parse(text) as Op & { body: { to?: OpId; inverts?: OpId; only?: string } };
    assert(!this.views.has(id) && parents.every((parent) => this.views.has(parent)));
    const view = { id, chat: replica.chatAt(id), files: replica.filesAt(id) };
    this.causality.add(id, parents);
    this.texts.set(id, text);
    this.views.set(id, view);

    const short = (ids: (OpId | undefined)[]): string => ids.map((op) => op?.slice(0, 6)).join(" ");
    const named = `${short([body.to ?? body.inverts])} ${body.only ?? ""}`;
    this.#trace(`${short([id])} ${replica.call.author} ${kind} ${named} after ${short(parents)}`);
    for (const { path, sides, text } of kind === "message.appended" ? [] : view.files)
      this.#trace(
        `    ${path}${sides ? ` (${sides} sides)` : ""}: ${JSON.stringify(text.replaceAll("\n", " ").replaceAll(`${this.#prefix}.`, ""))}`,
      );

    explain(view);
    this.chat.check(id, view.chat);
    this.files.check(id, view.files);
    return view;
  }
}
