import { clipped, pageOf, readOn } from "../bounds.ts";
import { name, offset } from "../inputs.ts";
import { type Tool, tool } from "../tool.ts";
import { listLines, short } from "../views.ts";

const PROMPTS = 20;
const PROMPT_LENGTH = 300;
const OUTPUT_LENGTH = 4000;

export const review: Tool = tool({
  description:
    "See what merging a branch would do: its prompts, the results of the user's guards on the merged files, " +
    "conflicts, whether it needs an approval, and one diff. Only the user can approve.",
  effect: "adds",
  input: { branch: name.describe("The branch that has the work. Your own is judged against main."), offset },
  async run({ branch: source, offset }, { session, options }) {
    const whole = await session.review({ source }, options);
    const { into, head, approval, conflicts } = whole;
    const { text: diff, next } = pageOf(whole.diff, offset);
    const prompts = whole.prompts.slice(-PROMPTS).map((one) => ({ ...one, text: clipped(one.text, PROMPT_LENGTH) }));
    const guards = whole.guards.map((one) => ({ ...one, output: one.ok ? "" : clipped(one.output, OUTPUT_LENGTH) }));
    const unapproved = approval.required ? "It needs the user's approval." : "It needs no approval.";
    const lines = [
      `${source} at ${short(head)}, into ${into}.`,
      approval.by.length > 0 ? `Approved by ${approval.by.join(", ")}.` : unapproved,
      ...prompts.map(({ op, text }) => `Prompt ${short(op)}: ${JSON.stringify(text)}`),
      ...guards.map(({ name, ok, ending, output }) => `Guard ${name} ${ok ? "passed." : `${ending}.\n${output}`}`),
      ...listLines({ conflicts }),
      diff,
    ];
    return { reply: { ...whole, prompts, guards, diff, next }, lines, notes: readOn(next) };
  },
});
