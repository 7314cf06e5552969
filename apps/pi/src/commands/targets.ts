import type { OpSummary, RewindBody, SessionClient } from "@respool/client";
import type { Recording } from "../recording.ts";
import { short } from "../ui/text.ts";

const PAGE_SIZE = 200;
/** The kinds of op that are offered, and what to call those that have no role. */
const KINDS: Record<string, string> = {
  "message.appended": "message",
  "message.picked": "message",
  "context.compacted": "summary",
  "branch.merged": "merge",
  "task.delivered": "task",
  "snapshot.taken": "checkpoint",
  "session.started": "start",
};

export interface Target {
  label: string;
  point: Pick<RewindBody, "to" | "before">;
}

/** The points that `/rewind` offers, newest first. They are read as needed. */
export class Targets {
  readonly all: Target[] = [];
  isComplete = false;
  readonly #session: SessionClient;
  readonly #self: string | undefined;
  /** The ops of `!` commands. */
  readonly #commands: Set<string | undefined>;
  #cursor: string | undefined;

  constructor({ ctx, ties, place }: Recording, session: SessionClient) {
    this.#session = session;
    this.#self = place?.author;
    const entries = ctx.sessionManager.getEntries();
    const commands = entries.filter((entry) => entry.type === "message" && entry.message.role === "bashExecution");
    this.#commands = new Set(commands.map(({ id }) => ties.get(id)));
  }

  /** Reads on until there are `count` targets, or no more. */
  async load(count: number): Promise<void> {
    while (!this.isComplete && this.all.length < count) {
      const { ops, next } = await this.#session.log({ cursor: this.#cursor, limit: PAGE_SIZE });
      for (const op of ops) if (Object.hasOwn(KINDS, op.kind) && !op.problem) this.all.push(this.#targetOf(op));
      this.#cursor = next ?? undefined;
      this.isComplete = next === null;
    }
  }

  /** As in `/tree`, choosing a prompt goes to just before it. */
  #targetOf({ id, kind, role, author, preview, label, source }: OpSummary): Target {
    const isMessage = KINDS[kind] === "message";
    const isCommand = this.#commands.has(id);
    const what = isCommand ? "shell" : ((isMessage ? role : undefined) ?? KINDS[kind] ?? "");
    const who = isMessage && author !== this.#self ? `[${author}] ` : "";
    const words = kind === "session.started" ? "" : (preview ?? label ?? source ?? "");
    return {
      label: `${short(id)}  ${what.padEnd(10)} ${who}${words}`.trimEnd(),
      point: { to: id, before: what === "user" || undefined },
    };
  }
}
