import type { Info, Message, Part } from "./host.ts";

/** One session's messages, kept up by events, so that reporting them asks nothing of an OpenCode that is closing. */
export class Mirror {
  #messages: Message[] = [];
  /** Each whole message as it first was. OpenCode later adds statistics and prunes outputs, which is no new history. */
  readonly #texts = new Map<string, string>();

  replace(messages: Message[]): void {
    this.#messages = messages;
  }

  /** Says whether the message is new. */
  put(info: Info): boolean {
    const known = this.#find(info.id);
    if (known) known.info = info;
    else this.#messages.push({ info, parts: [] });
    return !known;
  }

  putPart(part: Part): void {
    const parts = this.#find(part.messageID)?.parts ?? [];
    const index = parts.findIndex(({ id }) => id === part.id);
    parts[index < 0 ? parts.length : index] = part;
  }

  /** Removes a message, or one part of it. */
  remove(messageID: string, partID?: string): void {
    const message = this.#find(messageID);
    if (message && partID) message.parts = message.parts.filter(({ id }) => id !== partID);
    else this.#messages = this.#messages.filter((one) => one !== message);
    this.#texts.delete(messageID);
  }

  /** For a subtask that a command starts, hooks are given the id of the part, and not of the call. */
  callOf(id: string): string {
    const reply = this.#messages.findLast(({ info }) => info.role === "assistant");
    return reply?.parts.find((part) => part.id === id)?.callID ?? id;
  }

  /** Whether the latest reply is still being written. */
  get isReplying(): boolean {
    const reply = this.#messages.findLast(({ info }) => info.role === "assistant");
    return reply !== undefined && !this.#texts.has(reply.info.id) && !isFinished(reply);
  }

  /** The messages that are whole, in order. With `all`, nothing is under way, so each is as whole as it will be. */
  rows(all = false): string[] {
    const messages = this.#messages;
    const lastReply = messages.findLastIndex(({ info }) => info.role === "assistant");
    const rows: string[] = [];
    for (const [index, message] of messages.entries()) {
      // A prompt's parts come after it. A request to compact learns what it keeps only after its summary.
      const needs = message.parts.some(({ type }) => type === "compaction") ? 2 : 1;
      const isWhole = all || index + needs <= lastReply || (index === lastReply && isFinished(message));
      const text = this.#texts.get(message.info.id) ?? (isWhole ? JSON.stringify(message) : undefined);
      if (text === undefined) break;
      this.#texts.set(message.info.id, text);
      rows.push(text);
    }
    return rows;
  }

  #find(id: string): Message | undefined {
    return this.#messages.findLast(({ info }) => info.id === id);
  }
}

export function isUnderWay({ state }: Part): boolean {
  return state?.status === "pending" || state?.status === "running";
}

function isFinished({ info, parts }: Message): boolean {
  return info.time.completed !== undefined && !parts.some(isUnderWay);
}
