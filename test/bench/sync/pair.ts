import type { SessionClient } from "@respool/client";

/** One process of a pair. Respool and its peer are called, and heard from, through the same SDK over HTTP. */
export type Side = Pick<SessionClient, "append" | "events" | "context">;

/** Two processes on loopback that share one log. */
export interface Pair {
  name: string;
  sides: [Side, Side];
  close(): Promise<void>;
}

/** Appends messages one after another, as an agent does. */
export async function appendAll(side: Side, author: string, texts: readonly string[]): Promise<void> {
  for (const content of texts) await side.append({ role: "assistant", author, content });
}

/** Subscribes to a side. Each call of what it gives waits for `count` more messages, and gives the id of the last. */
export async function listenTo(side: Side, signal: AbortSignal): Promise<(count: number) => Promise<string>> {
  const events = await side.events({}, { signal });
  return async (count) => {
    for (let left = count; ; ) {
      const { value, done } = await events.next();
      if (done) throw new Error(`The stream of ops ended, with ${left} messages to come.`);
      if (value.kind === "message.appended" && --left === 0) return value.id;
    }
  };
}

/** The text of each message that a side holds, in order. */
export async function textsOf(side: Side): Promise<string[]> {
  const { messages } = await side.context();
  return messages.map(({ content: [block] }) => (block?.type === "text" ? block.text : ""));
}
