import { flag, name } from "../inputs.ts";
import { type Tool, tool } from "../tool.ts";
import { listLines, short } from "../views.ts";

export const checkpoint: Tool = tool({
  description:
    "Save the files and the conversation as they are now, as a point to `diff` against or `rewind` to. Use it " +
    "before risky work, and when something works. It is cheap, and does not touch git.",
  effect: "adds",
  input: {
    label: name.optional().describe("A name that then works as a ref, such as `tests-pass`."),
    scan: flag.describe("Look at every file, to find writes that a watcher misses, as by mmap."),
  },
  async run(input, { session, options }) {
    const reply = await session.checkpoint(input, options);
    const heading = `Took checkpoint ${short(reply.op)}${input.label ? ` "${input.label}"` : ""}.`;
    return { reply, lines: [heading, ...listLines(reply, "Newly captured")] };
  },
});
