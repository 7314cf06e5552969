import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Place, Resumable } from "../integration.ts";
import { type Row, withRows } from "../session-files.ts";
import { writeUnopened } from "../unopened-sessions.ts";
import { sessionsFolder } from "./folders.ts";

export async function resumeClaudeCode(exported: string, place: Place): Promise<Resumable> {
  const id = randomUUID();
  const transcript = join(sessionsFolder(place), `${id}.jsonl`);
  const lines = exported.split("\n").filter((line) => line.trim() !== "" && shapesPrompt(JSON.parse(line) as Row));
  // Claude Code cannot resume a session that has no messages.
  if (!lines.some((line) => isMessage(JSON.parse(line) as Row)))
    return { id, source: { transcript }, command: ["claude", "--session-id", id] };

  let last: unknown = null;
  const text = withRows(lines.join("\n"), (row) => {
    // Of messages that are not linked, only the last would be sent.
    const links = isMessage(row) && !row.uuid ? { uuid: randomUUID(), parentUuid: last } : undefined;
    last = links?.uuid ?? row.uuid ?? last;
    // A subagent's conversation becomes a main one.
    const main = row.isSidechain ? { isSidechain: false, agentId: undefined } : undefined;
    return { ...row, ...links, ...main, sessionId: id, cwd: row.cwd === undefined ? undefined : place.dir };
  });
  writeUnopened(transcript, text);
  return { id, source: { transcript }, command: ["claude", "--resume", id] };
}

function isMessage({ type }: Row): boolean {
  return type === "user" || type === "assistant";
}

/** The other rows are the state of the old session: its queue, its newest row, its calls under way. */
function shapesPrompt(row: Row): boolean {
  return typeof row.uuid === "string" || isMessage(row) || row.type === "content-replacement";
}
