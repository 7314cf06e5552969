import { createHash } from "node:crypto";
import { keyOf, type PiMessage } from "./line.ts";

/** Signed thinking holds only after the very conversation that it was written in. This remembers what that was. */
export class Signatures {
  /** By reply: a hash of the request that it answered. */
  readonly #answered = new Map<string, string>();
  #latest: string | undefined;

  /** Notes that a reply answers the latest request. */
  heard(reply: PiMessage): void {
    if (this.#latest) this.#answered.set(keyOf(reply), this.#latest);
  }

  /** A request without the thinking that no longer holds. A reply from an earlier run is taken to follow Pi's `own` line. */
  withoutStale(messages: readonly PiMessage[], own: readonly PiMessage[]): PiMessage[] {
    const hash = createHash("sha256");
    let isOwnLine = true;
    const sent = messages.map((message, index) => {
      isOwnLine &&= message === own[index];
      const key = keyOf(message);
      let kept = message;
      if (message.role === "assistant" && message.content.some(({ type }) => type === "thinking")) {
        const answered = this.#answered.get(key);
        if (answered ? answered !== hash.copy().digest("hex") : !isOwnLine)
          kept = { ...message, content: message.content.filter(({ type }) => type !== "thinking") };
      }
      // A message from the log has no time to tell it by.
      hash.update(`${message.timestamp === 0 ? JSON.stringify(message) : key} ${kept === message}\n`);
      return kept;
    });
    this.#latest = hash.digest("hex");
    return sent;
  }
}
