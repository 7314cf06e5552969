import { dryRun, flag, only, REF, ref } from "../inputs.ts";
import { moved } from "../moved.ts";
import { type Tool, tool } from "../tool.ts";
import { short } from "../views.ts";

export const rewind: Tool = tool({
  description:
    "Put the files on disk and the log's conversation back as they were at a point. Unsaved work is captured " +
    'first, so `undo` brings everything back. To discard your edits and go on with your turn, set `only` to "files".',
  effect: "replaces",
  input: { ref: ref.describe(REF), before: flag.describe("Go to just before that op."), only, dryRun },
  onlyReads: (input) => input.dryRun === true,
  async run({ ref: to, ...input }, { session, options }) {
    const reply = await session.rewind({ to, ...input }, options);
    const whose = reply.authors.length > 0 ? `, taking back work by ${reply.authors.join(", ")}` : "";
    const where = `to ${short(reply.to)}${whose}`;
    return input.dryRun
      ? moved(`Would rewind ${where}`, reply)
      : moved(`Rewound ${where}`, reply, "`undo` reverses this.");
  },
});

export const undo: Tool = tool({
  description:
    "Take back your latest rewind, merge, compact or drop on this branch. Later work stays, and overlaps become " +
    "conflicts. It does not undo file edits: for those, use `rewind`.",
  effect: "replaces",
  input: {},
  async run(_, { session, options }) {
    const reply = await session.undo({}, options);
    return moved(`Undid ${short(reply.inverts)}`, reply, "`redo` reverses this.");
  },
});

export const redo: Tool = tool({
  description: "Do again what your latest `undo` took back.",
  effect: "replaces",
  input: {},
  async run(_, { session, options }) {
    const reply = await session.redo({}, options);
    return moved(`Reversed the undo ${short(reply.inverts)}`, reply, "`undo` reverses this.");
  },
});
