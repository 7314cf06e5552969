import { z } from "zod";
import { clipped, pageOfList, readOn } from "../bounds.ts";
import { offset, path, REF, ref } from "../inputs.ts";
import { type Tool, tool } from "../tool.ts";
import { short } from "../views.ts";

const LINE_LENGTH = 200;

export const blame: Tool = tool({
  description:
    "For each line of a file: the change that first wrote it, its author, and the user's prompt behind it. " +
    "Use it to learn why code is there before you change it. To start at line n, set `offset` to n - 1.",
  effect: "reads",
  input: {
    path: path.describe("From the top of the checkout."),
    ref: ref.optional().describe(`${REF} Defaults to the file as it is now.`),
    offset,
  },
  async run({ path, ref: at, offset }, { session, options }) {
    const whole = await session.blame({ path, at }, options);
    const { items, next } = pageOfList(whole.lines, offset);
    const page = items.map((line) => ({ ...line, text: clipped(line.text, LINE_LENGTH) }));
    const prompts = Object.fromEntries(page.flatMap(({ prompt }) => (prompt ? [[prompt, whole.prompts[prompt]]] : [])));
    const lines = page.flatMap(({ line, op, author, prompt, origin, text }, index) => {
      const why = prompt ? `for ${short(prompt)} ${JSON.stringify(prompts[prompt])}` : `(${origin})`;
      const heading = [op && short(op), author && `by ${author}`, why].filter(Boolean).join(" ");
      return [...(page[index - 1]?.op === op ? [] : [heading]), `  ${line}: ${text}`];
    });
    const heading = `${whole.path} has ${whole.lines.length} lines.`;
    return { reply: { ...whole, lines: page, prompts, next }, lines: [heading, ...lines], notes: readOn(next) };
  },
});

export const brief: Tool = tool({
  description:
    "Catch up on the session: what is in conflict, what was asked, what was tried and taken back, what others did, " +
    "and which files changed.",
  effect: "reads",
  input: {
    since: ref.optional().describe(`Only what is new since this point. ${REF}`),
    budget: z.int().min(1).max(4000).optional().describe("The most tokens that it may take. Defaults to 1,000."),
  },
  async run(input, { session, options }) {
    const reply = await session.brief(input, options);
    const notes = reply.omitted > 0 ? [`The budget left out ${reply.omitted} of the items.`] : [];
    return { reply, lines: [reply.text || (reply.omitted > 0 ? "" : "There is nothing new to tell.")], notes };
  },
});
