import { within } from "@respool/agents/within";
import type { RewindBody, RewindReply, SessionClient } from "@respool/client";
import { MOVE_PATIENCE, OVERRULINGS, rewindAsking, showLog } from "../moves.ts";
import { moveText } from "../ui/move-text.ts";
import { type Preview, pick } from "../ui/picker.ts";
import { choose } from "../ui/say.ts";
import { clipped, short } from "../ui/text.ts";
import { type Command, parse, partOf, sessionAtRest, type Use } from "./command.ts";
import { type Target, Targets } from "./targets.ts";

type Way = { label: string } & Pick<RewindBody, "only" | "others">;

const OWN_WORK: Way = { label: "Chat and files, but only Pi's own work", others: "keep" };
const PARTS: Way[] = [
  { label: "Chat and files" },
  { label: "Only the chat", only: "chat" },
  { label: "Only the files", only: "files" },
];
const FLAGS = Object.fromEntries(OVERRULINGS.map(({ flag }) => [flag, { type: "boolean" as const }]));

export const rewind: Command = {
  usage: `[<ref> | undo | redo] [--before] [--only files|chat] [${OVERRULINGS.map(({ flag }) => `--${flag}`).join("|")}]`,
  summary: "Move chat and files back to any message",
  async run(use) {
    const { recording, ctx, words, misuse } = use;
    const { values, positionals } = parse(use, { ...FLAGS, before: { type: "boolean" }, only: { type: "string" } }, 1);
    const [ref] = positionals;
    const only = partOf(use, values.only);
    const isStep = ref === "undo" || ref === "redo";
    if (isStep && words.length > 1) throw misuse(`${ref} takes no options.`);
    if (ref === undefined && (words.length > 0 || !ctx.hasUI)) throw misuse("Name the point to go to.");
    const session = await sessionAtRest(use);
    if (isStep) return step(use, session, ref);

    const others = OVERRULINGS.find(({ flag }) => flag in values)?.others;
    const body =
      ref === undefined
        ? await ask(use, session)
        : { to: recording.ties.get(ref) ?? ref, before: values.before, only, others };
    const reply = body && (await rewindAsking(ctx, session, body));
    if (!reply) return undefined;
    if (body.only !== "files") await showLog(recording, ctx, session, body.before ? body.to : undefined);
    const heading = `Rewound ${body.only ? `only the ${body.only}` : "chat and files"} to ${short(reply.to)}`;
    return `${moveText(heading, reply, recording.place?.author)}\n\`/rewind undo\` reverses this.`;
  },
};

async function step({ recording, ctx }: Use, session: SessionClient, which: "undo" | "redo"): Promise<string> {
  const reply = await within(MOVE_PATIENCE, (signal) => session[which]({}, { signal }));
  await showLog(recording, ctx, session);
  return moveText(which === "undo" ? "Undone" : "Redone", reply);
}

/** Asks for a point, and then for what to move. */
async function ask({ recording, ctx }: Use, session: SessionClient): Promise<RewindBody | undefined> {
  const tryOut = ({ point }: Target): Promise<RewindReply> =>
    session.rewind({ ...point, dryRun: true, others: "exact" });
  const describe = ({ point }: Target, reply: RewindReply, rows: number): string => {
    const heading = point.before ? "To just before it" : "To just after it";
    return moveText(heading, reply, recording.place?.author, Math.max(2, rows - 1 - reply.warnings.length));
  };
  const preview: Preview = async (shown, rows) => describe(shown, await tryOut(shown), rows);
  const target = await pick(ctx, new Targets(recording, session), preview);
  if (!target) return undefined;
  // Files that cannot move must not keep the chat from moving.
  const { effect, authors } = await tryOut(target).then(
    (reply) => ({ effect: describe(target, reply, 10), authors: reply.authors }),
    (error: Error) => ({ effect: error.message, authors: [] }),
  );
  const hasOthers = authors.some((author) => author !== recording.place?.author);
  const way = await choose(ctx, `${clipped(target.label, 76)}\n${effect}`, hasOthers ? [...PARTS, OWN_WORK] : PARTS);
  return way && { ...target.point, only: way.only, others: way.others };
}
