import { badInput, dryRun, flag, name, only, REF, ref } from "../inputs.ts";
import { moved } from "../moved.ts";
import { type Tool, tool } from "../tool.ts";
import { counted, short } from "../views.ts";

export const rewind: Tool = tool({
  description:
    "Put the files on disk and the log's conversation back as they were at a point. Unsaved work is captured " +
    'first, so `undo` brings everything back. To discard your edits and go on with your turn, set `only` to "files".',
  effect: "replaces",
  input: {
    ref: ref.describe(REF),
    before: flag.describe("Go to just before that op."),
    only,
    keepOthers: flag.describe("Take back only your own messages and lines, and keep everyone else's."),
    dryRun,
  },
  onlyReads: (input) => input.dryRun === true,
  async run({ ref: to, keepOthers, ...input }, { session, options }) {
    const reply = await session.rewind({ to, ...input, others: keepOthers ? "keep" : undefined }, options);
    const whose = reply.authors.length > 0 ? `, taking back work by ${reply.authors.join(", ")}` : "";
    const where = `to ${short(reply.to)}${whose}`;
    return input.dryRun
      ? moved(`Would rewind ${where}`, reply)
      : moved(`Rewound ${where}`, reply, "`undo` reverses this.");
  },
});

export const revert: Tool = tool({
  description:
    "Take back the file changes of one turn from the middle of history, or all by one author, line by line. Later " +
    "work and all messages stay, and overlaps become conflicts. Give either `range` or `by`.",
  effect: "replaces",
  input: {
    range: ref.optional().describe("A message, for its whole turn; one op that changed files; a merge; or `A..B`."),
    by: name.optional().describe("Every change by this author."),
    dryRun,
  },
  onlyReads: (input) => input.dryRun === true,
  async run(input, { session, options }) {
    if ((input.range === undefined) === (input.by === undefined)) throw badInput("Give either `range` or `by`.");
    const reply = await session.revert(input, options);
    const what = counted(reply.reverts.length, "change");
    return input.dryRun
      ? moved(`Would revert ${what}`, reply)
      : moved(`Reverted ${what}`, reply, "`undo` reverses this.");
  },
});

export const undo: Tool = tool({
  description:
    "Take back your latest rewind, revert, merge, compact or drop on this branch. Later work stays, and overlaps become " +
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
