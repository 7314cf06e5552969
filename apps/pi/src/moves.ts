import type { ExtensionCommandContext, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { within } from "@respool/agents/within";
import { type ErrorCode, RespoolError, type RewindBody, type RewindReply, type SessionClient } from "@respool/client";
import type { Recording } from "./recording.ts";
import { choose } from "./ui/say.ts";

/** Milliseconds that a move may take. One that is given up changes nothing. */
export const MOVE_PATIENCE = 120_000;

/** The ways past a refusal, each with the flag that takes it unasked. */
export const OVERRULINGS: { label: string; flag: string; others: RewindBody["others"]; after: ErrorCode[] }[] = [
  { label: "Take back only Pi's own work", flag: "keep-others", others: "keep", after: ["OTHERS_WORK"] },
  { label: "Rewind all the same", flag: "exact", others: "exact", after: ["OTHERS_WORK", "GIT_MOVED"] },
];

/** Rewinds, and asks the user if that is refused until confirmed. `undefined` if they decline. */
export async function rewindAsking(
  ctx: ExtensionContext,
  session: SessionClient,
  body: RewindBody,
): Promise<RewindReply | undefined> {
  const send = (sent: RewindBody): Promise<RewindReply> =>
    within(MOVE_PATIENCE, (signal) => session.rewind(sent, { signal }));
  try {
    return await send(body);
  } catch (error) {
    if (!(error instanceof RespoolError) || !ctx.hasUI) throw error;
    const ways = OVERRULINGS.filter(({ after }) => after.includes(error.code));
    if (ways.length === 0) throw error;
    const { others } = (await choose(ctx, error.message, [{ label: "Cancel", others: undefined }, ...ways])) ?? {};
    return others && send({ ...body, others });
  }
}

/** Pi goes to just before such an entry, and puts its text in the editor. */
export function landsBefore(entry: SessionEntry): boolean {
  return entry.type === "custom_message" || (entry.type === "message" && entry.message.role === "user");
}

/**
 * Brings Pi's screen to the newest of its entries that the log's conversation has. `retry` is the op of a prompt that
 * was just taken back, for the editor. The model's context does not depend on this.
 */
export async function showLog(
  recording: Recording,
  ctx: ExtensionCommandContext,
  session: SessionClient,
  retry?: string,
): Promise<void> {
  const { sessionManager } = ctx;
  const { ties } = recording;
  const { messages } = await within(MOVE_PATIENCE, (signal) => session.context({}, { signal }));
  const inLog = new Set<string | undefined>(messages.map(({ op }) => op));
  const [entries, branch] = [sessionManager.getEntries(), sessionManager.getBranch()];
  const prompt =
    retry === undefined ? undefined : entries.find((entry) => ties.get(entry.id) === retry && landsBefore(entry));
  const target = prompt ?? entries.findLast(({ id }) => inLog.has(ties.get(id))) ?? branch.find(landsBefore);
  const isThere = target === branch.findLast(({ id }) => ties.has(id)) && inLog.has(ties.get(target?.id ?? ""));
  if (!target || isThere) return;

  // Pi does nothing for a target that is the leaf.
  if (target.id === sessionManager.getLeafId()) recording.storeTies(true);
  const typed = ctx.ui.getEditorText();
  recording.isFollowing = true;
  try {
    await ctx.navigateTree(target.id);
  } finally {
    recording.isFollowing = false;
  }
  if (!prompt && ctx.ui.getEditorText() !== typed) ctx.ui.setEditorText(typed);
}
