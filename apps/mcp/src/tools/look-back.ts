import { textOf } from "@respool/model/preview";
import { z } from "zod";
import { LIST_LENGTH, pageOf, pageOfList, readOn } from "../bounds.ts";
import { badInput, flag, name, offset, path, REF, ref } from "../inputs.ts";
import { type Tool, tool } from "../tool.ts";
import { changeText, counted, listLines, opLine, section, short } from "../views.ts";

export const status: Tool = tool({
  description:
    "Where your session stands: its branch and head, file changes not captured yet, conflicts and skipped paths.",
  effect: "reads",
  input: { offset },
  async run({ offset }, { session, options }) {
    const whole = await session.status(options);
    const changed = pageOfList(whole.changed, offset);
    const conflicts = pageOfList(whole.conflicts, offset);
    const skipped = pageOfList(whole.skipped, offset);
    const next = changed.next ?? conflicts.next ?? skipped.next;
    const reply = { ...whole, changed: changed.items, conflicts: conflicts.items, skipped: skipped.items, next };
    const lines = [
      `Session ${reply.session}${reply.dir ? ` in ${reply.dir}` : ", with no checkout"}.`,
      `On branch ${reply.branch} at ${short(reply.head)}, with ${counted(reply.messages, "message")}.`,
      ...(reply.shared ? [`Shared, with ${counted(reply.peers.length, "peer")}.`] : []),
      ...(reply.paused ? [`Sync is paused: ${reply.paused}`] : []),
      ...section("Running a tool", reply.leases, ({ author, session }) => `${author} in session ${session}`),
      ...listLines(reply, `Not captured yet (${whole.changed.length})`),
      ...section(
        "Changing all the time",
        reply.noisy,
        ({ path, rule }) => `${path}: ${rule} in .respoolignore leaves it out`,
      ),
    ];
    return { reply, lines, notes: readOn(next) };
  },
});

export const log: Tool = tool({
  description:
    "List the ops that led to the present, newest first: messages, file changes, checkpoints, rewinds and merges. " +
    "Each id works as a ref in the other tools.",
  effect: "reads",
  input: {
    all: flag.describe("Also list ops that were rewound, or are on another branch."),
    by: name.optional().describe("Only this author's ops."),
    path: path.optional().describe("Only ops that change this file, or any in this folder."),
    kind: name.optional().describe("Only these kinds, such as `file.patched`, or families, such as `message,branch`."),
    grep: z.string().min(1).max(1000).optional().describe("Only messages that hold this text, in any case."),
    limit: z.int().min(1).max(LIST_LENGTH).default(20),
    cursor: z.string().min(1).optional().describe("To read on: the `next` of the page before."),
  },
  async run(input, { session, options }) {
    const reply = await session.log(input, options);
    const lines = reply.ops.map((op) => (input.all ? `${opLine(op)} on ${op.branch}` : opLine(op)));
    const more = reply.next === null ? [] : [`There is more: call again with \`cursor\` "${reply.next}".`];
    return { reply, lines: lines.length === 0 ? ["No op matches."] : [...lines, ...more] };
  },
});

export const show: Tool = tool({
  description: "Read one op in full: the text of its message, and the diff of the files that it changed.",
  effect: "reads",
  input: { ref: ref.describe(REF), offset },
  async run({ ref, offset }, { session, options }) {
    const { body: _, content = [], ...op } = await session.show(ref, options);
    const [from] = op.parents;
    const hasDiff = from !== undefined && (op.files?.count || op.parents.length > 1);
    const diffs = hasDiff ? [(await session.diff({ from, to: op.id }, options)).diff] : [];
    const page = pageOf([...content.map(textOf), ...diffs].join("\n"), offset);
    const heading = opLine(content.length > 0 ? { ...op, preview: undefined } : op);
    return { reply: { ...op, ...page }, lines: [`${heading} on ${op.branch}`, page.text], notes: readOn(page.next) };
  },
});

export const diff: Tool = tool({
  description:
    "Show how files differ between two points, or between one point and the folder as it is now, as a unified diff. " +
    "For a large change, start with `stat`.",
  effect: "reads",
  input: {
    from: ref.optional().describe(`${REF} Or a range, \`A..B\`. Defaults to \`HEAD\`.`),
    to: ref.optional().describe("A ref. Defaults to the files as they are now."),
    stat: flag.describe("Only list the files, and count their changed lines."),
    offset,
  },
  async run({ offset, ...query }, { session, options }) {
    if (query.from?.includes("..") && query.to) throw badInput("A range names both ends, so it takes no `to`.");
    const whole = await session.diff(query, options);
    const heading = `${counted(whole.files.length, "file")} changed from ${short(whole.from)} to ${whole.to ? short(whole.to) : "now"}.`;
    if (!query.stat) {
      const { text, next } = pageOf(whole.diff, offset);
      return { reply: { ...whole, diff: text, next }, lines: [heading, text], notes: readOn(next) };
    }
    const { items: files, next } = pageOfList(whole.files, offset);
    const lines = files.map(
      (file) => `${changeText(file)} ${file.binary ? "(binary)" : `+${file.insertions} -${file.deletions}`}`,
    );
    return { reply: { ...whole, files, next }, lines: [heading, ...lines], notes: readOn(next) };
  },
});
