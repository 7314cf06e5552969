import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type ChatRow, rowsFromEnd } from "./chat-tail.ts";
import { READ_ONLY_TOOLS } from "./tools.ts";

/** A file's time may be a little behind the clock. */
const SLACK = 2000;

export interface Subagent {
  subagent: string;
  transcript: string;
}

export interface Caller {
  /** Absent if the main agent made the call. `isNew` says that no hook has run for one of its earlier replies. */
  by?: Subagent & { isNew: boolean };
  /** The subagents of the main agent's latest reply that have finished. */
  finished: Subagent[];
}

/**
 * Gemini reports a subagent's tools as the main agent's. But each writes its calls to its own chat file before it runs
 * them, so the caller is the one that waits for such a result. If the files cannot tell, it is the main agent.
 */
export function callerOf(transcript: string, session: string, name: string, args: unknown): Caller {
  try {
    const folder = join(dirname(transcript), session);
    const files = readdirSync(folder).filter((file) => file.endsWith(".jsonl"));
    const main = latestIn(transcript).reply;
    const since = Date.parse(main?.timestamp ?? "");
    const recent = files
      .map((file) => ({ subagent: basename(file, ".jsonl"), transcript: join(folder, file) }))
      .filter((one) => statSync(one.transcript).mtimeMs >= since - SLACK)
      .map((one) => ({ one, ...latestIn(one.transcript) }))
      .filter(({ reply }) => Date.parse(reply?.timestamp ?? "") >= since);
    const fit = (reply: ChatRow | undefined): number => {
      const waiting = reply?.toolCalls?.filter((call) => call.name === name && !call.result) ?? [];
      return waiting.some((call) => JSON.stringify(call.args) === JSON.stringify(args))
        ? 2
        : Math.min(1, waiting.length);
    };
    const [best] = recent.filter(({ isOver }) => !isOver).sort((a, b) => fit(b.reply) - fit(a.reply));
    if (best && fit(best.reply) > fit(main))
      return { by: { ...best.one, isNew: isFirstToWrite(best.one.transcript, best.reply) }, finished: [] };
    return { finished: recent.filter(({ isOver }) => isOver).map(({ one }) => one) };
  } catch {
    return { finished: [] };
  }
}

/** A subagent's last act is to save a summary. */
function latestIn(file: string): { reply?: ChatRow; isOver: boolean } {
  let isOver = false;
  for (const row of rowsFromEnd(file)) {
    if (row.type === "gemini") return { reply: row, isOver };
    isOver ||= row.$set?.summary !== undefined;
  }
  return { isOver };
}

function isFirstToWrite(file: string, reply: ChatRow | undefined): boolean {
  for (const { id, toolCalls = [] } of rowsFromEnd(file))
    if (id !== reply?.id && toolCalls.some(({ name = "" }) => !READ_ONLY_TOOLS.includes(name))) return false;
  return true;
}
