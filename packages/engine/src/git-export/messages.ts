import type { History, OpId } from "@respool/model";
import { OUTSIDE } from "../call.ts";
import { promptText } from "../read/asked.ts";
import { isOfAnotherSession } from "../revert/choose.ts";
import type { Turn } from "./turns.ts";

const SUBJECT_LENGTH = 72;

/** A commit's message. Its last paragraph is always ours, so recorded text cannot add a trailer. */
export function commitMessage(text: string, session: string, prompts: readonly OpId[] = []): string {
  const body = text.trim() || "Change files for an empty prompt";
  const [first = ""] = body.split(/[\r\n]/, 1);
  const subject = first.length > SUBJECT_LENGTH ? `${first.slice(0, SUBJECT_LENGTH - 1)}…` : first;
  const trailers = [`Respool-Session: ${session}`, ...prompts.map((prompt) => `Respool-Prompt: ${prompt}`)];
  const rest = subject === first ? body.slice(first.length).trim() : body;
  return [subject, rest, trailers.join("\n")].filter(Boolean).join("\n\n");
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
