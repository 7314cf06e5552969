import { createHash, randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Place, Resumable } from "../integration.ts";
import { type Row, withRows } from "../session-files.ts";
import { writeUnopened } from "../unopened-sessions.ts";
import { chatsOf, claimChats } from "./folders.ts";

/** Gemini leaves out of a resumed chat any prompt that starts like one of its commands. */
const LIKE_A_COMMAND = /^\s*[/?]/;
const WORD_JOINER = "\u2060";

/** Writes an export as a new chat of this folder. */
export function resumeChat(exported: string, place: Place): Resumable {
  const [id, now] = [randomUUID(), new Date().toISOString()];
  const projectHash = createHash("sha256").update(place.dir).digest("hex");
  const own = { sessionId: id, projectHash, startTime: now, lastUpdated: now, kind: "main" };
  let hasMessages = false;
  const text = withRows(asLog(exported), (row) => {
    hasMessages ||= row.type === "user" || row.type === "gemini" || Array.isArray((row.$set as Row)?.messages);
    if ("sessionId" in row) return { ...row, ...own, directories: undefined };
    if (row.type === "user") return keptOnResume(row);
    if (!row.$set) return undefined;
    // The old id would come back, and an old date could have the chat cleaned away.
    const settings = Object.entries(row.$set).filter(([key]) => !(key in own) && key !== "directories");
    return { $set: { ...Object.fromEntries(settings), lastUpdated: now } };
  });
  // Gemini refuses to resume an empty chat.
  if (!hasMessages) return { id, source: { rows: [] }, command: ["gemini", "--session-id", id] };
  const name = `session-${now.slice(0, 16).replace(":", "-")}-${id.slice(0, 8)}.jsonl`;
  const transcript = join(chatsOf(place) ?? claimChats(place), name);
  writeUnopened(transcript, text);
  return { id, source: { transcript }, command: ["gemini", "--resume", id] };
}

/** A chat that was imported as one document is exported as one. */
function asLog(exported: string): string {
  try {
    const { messages = [], ...header } = JSON.parse(exported) as { messages?: Row[] };
    return [header, ...messages].map((row) => JSON.stringify(row)).join("\n");
  } catch {
    return exported;
  }
}

function keptOnResume(row: Row): Row | undefined {
  const [first, ...rest] = [row.content].flat() as (string | { text?: string } | undefined)[];
  const text = typeof first === "string" ? first : first?.text;
  return text && LIKE_A_COMMAND.test(text) ? { ...row, content: [{ text: WORD_JOINER + text }, ...rest] } : undefined;
}
