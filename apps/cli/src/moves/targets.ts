import type { OpSummary, OpsReply, SessionClient } from "@respool/client";
import { pages } from "../pages.ts";

const PAGE_SIZE = 200;
const KINDS = [
  "message.appended",
  "message.picked",
  "context.compacted",
  "branch.merged",
  "task.delivered",
  "snapshot.taken",
  "session.started",
];

/** The points that the picker offers, newest first: messages, summaries, merges, checkpoints and the start. They are read as needed. */
export class Targets {
  readonly ops: OpSummary[] = [];
  complete = false;
  readonly #pages: AsyncGenerator<OpsReply, void>;

  constructor(session: SessionClient) {
    this.#pages = pages((cursor) => session.log({ cursor, limit: PAGE_SIZE }));
  }

  /** Reads on until there are `count` targets, or no more. */
  async load(count: number): Promise<void> {
    while (!this.complete && this.ops.length < count) {
      const { value: page } = await this.#pages.next();
      this.ops.push(...(page?.ops ?? []).filter((op) => KINDS.includes(op.kind) && !op.problem));
      this.complete = !page?.next;
    }
  }
}
