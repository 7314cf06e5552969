import type { History, OpId } from "@respool/model";
import { escaped } from "@respool/model/unsafe-text";
import { OUTSIDE } from "../call.ts";
import { promptText } from "../read/asked.ts";
import { isOfAnotherSession } from "../revert/choose.ts";
import type { Turn } from "./turns.ts";

const SUBJECT_LENGTH = 72;
/** Lines that git's tools act on: the start of a patch or a mail, a scissors line, a mail's header, and a trailer. */
const READ_BY_GIT = /^(---|diff -|Index: |From |\[PATCH|. -+ >8|(From|Subject|Date|\w+(-\w+)+) *:)/i;

/** A commit's message. Its last paragraph is always ours, and recorded text can neither add a trailer nor end the message. */
export function commitMessage(text: string, session: string, prompts: readonly OpId[] = []): string {
  const body =
    text.replaceAll("\0", "").trim().split(/\r?\n/).map(inert).join("\n") || "Change files for an empty prompt";
  const [first = ""] = body.split("\n", 1);
  const subject = first.length > SUBJECT_LENGTH ? `${first.slice(0, SUBJECT_LENGTH - 1)}…` : first;
  const trailers = [`Respool-Session: ${session}`, ...prompts.map((prompt) => `Respool-Prompt: ${prompt}`)];
  const rest = subject === first ? body.slice(first.length).replace(/^\s*\n/, "") : body;
  return [subject, rest, trailers.join("\n")].filter(Boolean).join("\n\n");
}

/** `git log` prints a message as it is. */
function inert(line: string): string {
  return escaped(READ_BY_GIT.test(line.trimStart()) ? `> ${line}` : line);
}

/** A turn's prompt, or what its edits are if it has none. */
export function describeTurn(history: History, { prompt, edits: [edit] }: Turn): string {
  if (prompt !== null) return promptText(history, prompt);
  if (edit?.kind === "session.reverted") return `Revert earlier changes\n\n${promptText(history, edit.id)}`;
  if (edit && isOfAnotherSession(history, edit)) return "Keep the changes of another session";
  return edit?.author === OUTSIDE.author
    ? "Keep changes made outside the agents' tools"
    : "Keep changes made in no turn";
}

/** The first prompt is the subject, and all the others follow. */
export function describeAll(history: History, prompts: readonly OpId[]): string {
  return prompts.map((prompt) => promptText(history, prompt).trim()).join("\n\n") || "Keep the session's changes";
}
