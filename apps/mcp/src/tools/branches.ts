import { z } from "zod";
import { pageOfList, readOn } from "../bounds.ts";
import { badInput, flag, name, offset, only, path, REF, ref, words } from "../inputs.ts";
import { moved } from "../moved.ts";
import { type Tool, tool } from "../tool.ts";
import { counted, listLines, short } from "../views.ts";

const start = ref.optional().describe(`Where the new branch starts; by default, now. ${REF}`);

export const branch: Tool = tool({
  description:
    "With `name`, create a branch of the conversation and its files; you stay where you are until you `switch`. " +
    "Without it, list the branches. These are Respool's branches, not git's.",
  effect: "adds",
  input: { name: name.optional(), ref: start, offset },
  onlyReads: (input) => input.name === undefined,
  async run({ name, ref: from, offset }, { session, options }) {
    if (name !== undefined) {
      const reply = await session.branch({ name, from }, options);
      return { reply, lines: [`Created branch ${name} at ${short(reply.op)}. \`switch\` moves to it.`] };
    }
    if (from !== undefined) throw badInput("`ref` is where a new branch starts, so it needs a `name`.");
    const { items: branches, next } = pageOfList((await session.branches(options)).branches, offset);
    const lines = branches.map(
      ({ name, head, messages, current }) =>
        `${name} at ${short(head)}, ${counted(messages, "message")}${current ? " (current)" : ""}`,
    );
    return { reply: { branches, next }, lines, notes: readOn(next) };
  },
});

export const switchTo: Tool = tool({
  description:
    "Move the files on disk and the log's conversation to another branch. Unsaved work is captured on the branch " +
    "that you leave, and is there when you come back.",
  effect: "replaces",
  input: { name: name.describe("The branch."), create: flag.describe("Create it first."), ref: start },
  async run({ name, create, ref: from }, { session, options }) {
    if (from !== undefined && !create) throw badInput("`ref` is where a new branch starts, so it needs `create`.");
    if (create) await session.branch({ name, from }, options);
    const reply = await session.switch({ to: name }, options);
    return moved(`Switched to branch ${reply.branch}`, reply, "`switch` also goes back.");
  },
});

export const merge: Tool = tool({
  description:
    "Bring another branch's file changes and messages into this one. Where edits overlap, the merge is still made, " +
    "and the files get git's conflict markers.",
  effect: "replaces",
  input: {
    branch: ref.describe("The branch, or any ref, to bring in."),
    summary: words.optional().describe("One message to take the place of its messages."),
    squash: flag.describe("Without `summary`, have one written."),
    only,
  },
  async run({ branch: from, ...input }, { session, options }) {
    return moved(`Merged ${from}`, await session.merge({ from, ...input }, options), "`undo` reverses this.");
  },
});

export const resolve: Tool = tool({
  description: "Settle a conflict that `status` lists, with the file as it now is, or with one of its sides.",
  effect: "replaces",
  input: {
    path: path.describe("The file, as `status` lists it."),
    take: z.int().min(1).max(1000).optional().describe("The side to keep. In text, all that merged cleanly stays too."),
  },
  async run({ path, take }, { session, options }) {
    const reply = await session.resolve({ path, take }, options);
    const heading = `Resolved ${path} ${take ? `with side ${take}` : "as it is"}. ${counted(reply.conflicts.length, "conflict")} left.`;
    return { reply, lines: [heading, ...listLines(reply)] };
  },
});
