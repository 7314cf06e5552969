import type { Frame } from "@respool/model";
import { clean } from "../context/clean.ts";
import type { ContextMessage } from "../context/context-message.ts";
import { pairUp } from "../context/pair-up.ts";
import { type Agent, WRITERS } from "../formats/index.ts";
import { type Json, objectOf, parsed } from "../json.ts";
import type { Target, Writer } from "./fresh.ts";

/** A conversation, as its agent's own records for as far as they hold, and as neutral messages from there on. */
export interface Exportable {
  records: Iterable<string>;
  /** What the records stood in, if they came from a document. */
  frame?: Frame;
  /** The whole conversation. It may be left empty if the records state all of it. */
  messages: readonly ContextMessage[];
  /** How many of the messages the records state. It never splits a unit. */
  covered: number;
}

/** The text of an agent's session file, piece by piece. */
export function* writeTranscript(agent: Agent, conversation: Exportable, target: Target): Generator<string> {
  const writer = WRITERS[agent];
  const frame = conversation.frame ?? (writer.isDocument ? frameAround(writer.header?.write(target)) : undefined);
  if (!frame) {
    for (const row of rowsOf(writer, conversation, target)) yield `${row}\n`;
    return;
  }
  yield frame.head;
  let gap = "";
  for (const row of rowsOf(writer, conversation, target, objectOf(parsed(frame.head + frame.tail)))) {
    yield gap + row;
    gap = frame.gap;
  }
  yield frame.tail;
}

function frameAround(envelope: Json | undefined): Frame {
  return { head: `${JSON.stringify({ ...envelope, messages: [] }).slice(0, -2)}\n`, gap: ",\n", tail: "\n]}\n" };
}

function* rowsOf(writer: Writer, conversation: Exportable, target: Target, envelope?: Json): Generator<string> {
  const { records, messages, covered } = conversation;
  // All of it is cleaned, so that no new tool id repeats a native one.
  const uncovered = new Set(messages.slice(covered).map(({ op }) => op));
  const fresh = clean(pairUp(messages), { provider: writer.provider }).filter(({ op }) => uncovered.has(op));

  let [header, last]: (Json | undefined)[] = [envelope];
  function* begin(first: Json): Generator<string> {
    header = !writer.header || writer.header.accepts(first) ? first : writer.header.write(target);
    if (header !== first) yield JSON.stringify(header);
  }
  for (const own of records) {
    const adopted = envelope && !conversation.frame && writer.adopt?.(objectOf(parsed(own)), envelope);
    const record = adopted ? JSON.stringify(adopted) : own;
    const row = !header || fresh.length > 0 ? objectOf(parsed(record)) : {};
    if (!header) yield* begin(row);
    if (writer.isLink?.(row)) last = row;
    yield record;
  }
  if (!header) yield* begin({});
  for (const row of writer.rows(fresh, target, { header: header ?? {}, last })) yield JSON.stringify(row);
}
