import type { Block, NeutralMessage, StatsReply } from "@respool/client";
import { textOf } from "@respool/model/preview";
import { z } from "zod";
import { clipped, LIST_LENGTH, PAGE_LENGTH, readOn } from "../bounds.ts";
import { flag, offset, REF, ref } from "../inputs.ts";
import { type Outcome, type Tool, tool } from "../tool.ts";
import { counted, short } from "../views.ts";

const MESSAGE_LENGTH = 1500;

export const context: Tool = tool({
  description:
    "Read the conversation as the log has it at a point or on another branch. The first page has its newest " +
    "messages, oldest first. Long ones are cut; `show` has the rest. Use `stats` to find what to `compact`.",
  effect: "reads",
  input: {
    ref: ref.optional().describe(`${REF} Defaults to \`HEAD\`.`),
    last: z.int().min(1).max(LIST_LENGTH).default(20).describe("The most messages in a page."),
    stats: flag.describe("Give each message's tokens and first words, in place of its text."),
    offset,
  },
  async run({ ref: at, last, stats, offset }, { session, options }) {
    if (stats) return statsPage(await session.stats({ at }, options), offset, last);
    // One more than is wanted tells whether there is another page.
    const whole = await session.context({ at, last: offset + last + 1 }, options);
    const earlier = whole.messages.slice(0, Math.max(0, whole.messages.length - offset));
    const messages = newestThatFit(earlier.slice(-last).map(abridged));
    const next = messages.length < earlier.length ? offset + messages.length : null;
    const lines = messages.map(
      ({ op, role, author, summary, content }) =>
        `[${short(op)} ${summary ? "summary" : role} by ${author}]\n${content.map(textOf).join("\n")}`,
    );
    const heading = `${counted(messages.length, "message")} at ${short(whole.at)}.`;
    return { reply: { at: whole.at, messages, next }, lines: [heading, ...lines], notes: readBack(whole.at, next) };
  },
});

function statsPage(whole: StatsReply, offset: number, last: number): Outcome {
  const earlier = whole.messages.slice(0, Math.max(0, whole.messages.length - offset));
  const messages = earlier.slice(-last);
  const next = messages.length < earlier.length ? offset + messages.length : null;
  const lines = [
    `About ${counted(whole.tokens, "token")} in ${counted(whole.messages.length, "message")} at ${short(whole.at)}.`,
    ...messages.map(
      ({ op, role, tokens, pinned, preview }) =>
        `${short(op)} ${role}, ${counted(tokens, "token")}${pinned ? ", pinned" : ""} ${JSON.stringify(preview)}`,
    ),
  ];
  return { reply: { ...whole, messages, next }, lines, notes: readBack(whole.at, next) };
}

/** Offsets count from the newest message, so the next page must be of the same point. */
function readBack(at: string, next: number | null): string[] {
  return readOn(next).map((note) => `${note} Set \`ref\` to "${short(at)}" too.`);
}

/** A short message keeps its blocks. A long one, or one with an image, becomes the start of its text. */
function abridged(message: NeutralMessage): NeutralMessage {
  const spoken = message.content.filter(({ type }) => type !== "thinking");
  if (JSON.stringify(spoken).length <= MESSAGE_LENGTH) return { ...message, content: spoken };
  const start: Block = { type: "text", text: clipped(spoken.map(textOf).join("\n"), MESSAGE_LENGTH) };
  return { ...message, content: [start] };
}

function newestThatFit(messages: readonly NeutralMessage[]): NeutralMessage[] {
  const page: NeutralMessage[] = [];
  let length = 0;
  for (const message of messages.toReversed()) {
    length += JSON.stringify(message).length;
    if (length > PAGE_LENGTH && page.length > 0) break;
    page.unshift(message);
  }
  return page;
}
