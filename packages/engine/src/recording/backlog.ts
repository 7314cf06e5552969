import { type Block, type Hash, type Message, type Objects, present } from "@respool/model";
import type { Heard } from "@respool/transcripts";
import { withImagesApart } from "../images-apart.ts";
import type { Scope } from "../scope.ts";
import { type Redacted, redact } from "../secrets/redact.ts";
import { restore } from "../secrets/restore.ts";

/** How much of a backlog's text stays in memory before its long rows are set aside. */
const MOST_HELD = 8 * 1024 * 1024;
const LONG_ROW = 64 * 1024;
/** What stays of a long text. It is enough for a preview. */
const KEPT_TEXT = 4096;

/** The object that holds the whole message of each row that was set aside. Its secrets stay in memory. */
const setAside = new WeakMap<Heard, Omit<Redacted<Message>, "body"> & { hash: Hash }>();

/**
 * Gives what to keep of each row of one reading. The recorder must see all of them before it writes any, so in a long
 * backlog, such as one full of images, messages wait in the store and leave only their outline in memory.
 */
export function backlogHolder({ engine, log }: Scope, isRecorded: (name: string) => boolean): (one: Heard) => Heard {
  const { store } = engine;
  const objects = withImagesApart(store.objects);
  let held = 0;
  return (one) => {
    if (one.kind === "back") return one;
    const { message } = one;
    const length = (message.native?.records ?? []).reduce((sum, record) => sum + record.length, 0);
    held += length;
    if (held <= MOST_HELD || length < LONG_ROW) return one;
    // A copy, since the start of a text would keep all of it alive.
    const outline = {
      ...one,
      message: { role: message.role, content: structuredClone(message.content.map(outlineOf)) },
    };
    if (isRecorded(one.name)) return outline;
    const { body, ...taken } = redact(engine, log.id, message) ?? { body: message, places: {}, secrets: new Map() };
    // Committed at once, since a staged chunk would keep its whole message in memory.
    const hash = store.transaction(() => objects.put(Buffer.from(JSON.stringify(body))), false);
    setAside.set(outline, { ...taken, hash });
    return outline;
  };
}

export function isSetAside(heard: Heard): boolean {
  return setAside.has(heard);
}

export function wholeMessage(objects: Objects, heard: Heard & { message: Message }): Message {
  const aside = setAside.get(heard);
  if (!aside) return heard.message;
  const stored = JSON.parse(objects.get(aside.hash).toString()) as Message;
  return present(
    restore(stored, aside.places, (placeholder) => aside.secrets.get(placeholder)),
    "a row that was set aside",
  );
}

function outlineOf(block: Block): Block {
  switch (block.type) {
    case "image":
      return { ...block, data: "" };
    case "text":
    case "thinking":
      return { ...block, text: block.text.slice(0, KEPT_TEXT) };
    case "tool-call":
      return block;
    case "tool-result": {
      const { content } = block;
      if (typeof content === "string") return { ...block, content: content.slice(0, KEPT_TEXT) };
      return { ...block, content: content.map((part) => outlineOf(part) as typeof part) };
    }
  }
}
