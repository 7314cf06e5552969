import { type Block, textOf } from "@respool/model";
import { isObject, type Json, objectOf, objectsOf, stringOf, timeOf } from "../../json.ts";
import { standIn, textBlocks } from "../../read/blocks.ts";
import { responseItem } from "../../read/parts.ts";
import { gather, Reply } from "../../read/reply.ts";
import { type Findings, type Reader, type Spoken, type Step, UNKNOWN_TYPE } from "../../read/step.ts";

/** Codex sends these in the user's name. They start no turn. */
const SETTING = /^\s*(<(environment_context|user_instructions|turn_aborted|user_shell_command|skill)>|# AGENTS\.md)/;

/** The earliest rollouts have a bare header, and bare items. */
export function isCodexHeader(row: Json): boolean {
  return row.type === "session_meta" || (typeof row.id === "string" && "timestamp" in row && "instructions" in row);
}

export function isCodex(row: Json): boolean {
  return isCodexHeader(row) || (row.type === "response_item" && isObject(row.payload));
}

/** `response_item` rows are the model's history. `event_msg` rows repeat it for the screen, and are bookkeeping. */
export function readCodex(found: Findings): Reader {
  const reply = new Reply();
  /** The step before each turn of the live conversation. */
  const turns: (number | undefined)[] = [];
  /**
   * Numbers the rows that change the history, so that each has one name in a rollout and in its forks. A fork either
   * copies them, without some bookkeeping, or numbers its own on from the place that it points to.
   */
  let count = 0;
  return {
    *read({ text, value: row, line }): Generator<Step> {
      const payload = isObject(row.payload) ? row.payload : row;
      if (isCodexHeader(row) && found.session === undefined) {
        found.session = stringOf(payload.id);
        if (payload.history_base) found.report(line, "this is a fork, and what came before it is in another file");
      }
      if (payload.type === "thread_name_updated") found.name = stringOf(payload.thread_name);
      if (isCodexHeader(row))
        count = Math.max(count, Number(objectOf(payload.history_base).end_ordinal_exclusive) || 0);
      const message = row.type === "response_item" || payload === row ? responseItem(payload) : undefined;
      const counts = message || row.type === "compacted" || payload.type === "thread_rolled_back";
      const fields = { name: counts ? String(++count) : `line ${line}`, records: [text], time: timeOf(row.timestamp) };
      if (!message && row.type !== "event_msg" && payload.role && payload.content) found.report(line, UNKNOWN_TYPE);

      if (row.type === "compacted") {
        yield* reply.end();
        yield found.step({ ...fields, message: summaryOf(payload), compacts: {} });
      } else if (payload.type === "thread_rolled_back" && Number(payload.num_turns) > 0 && turns.length > 0) {
        yield* reply.end();
        yield found.step({ ...fields, back: { to: turns.splice(-Number(payload.num_turns))[0] } });
      } else {
        const [first] = message?.content ?? [];
        if (message?.role === "user" && first && !SETTING.test(textOf(first))) turns.push(found.last);
        // What our own hook told this agent, such as a brief, is out of date for any that goes on later.
        const isNotice = message?.role === "system" && first && textOf(first).startsWith("[Respool] ");
        yield* gather(found, reply, fields, isNotice ? undefined : message);
      }
    },
    end: () => reply.end(),
  };
}

/** All that stands in place of the history, as one message. */
function summaryOf({ message, replacement_history }: Json): Spoken {
  const kept = objectsOf(replacement_history).flatMap((item): Block[] => {
    if (item.type === "compaction" || item.type === "compaction_summary") return standIn("encrypted summary");
    const blocks = responseItem(item)?.content.filter(({ type }) => type !== "thinking") ?? [];
    return blocks.flatMap((block) => (block.type === "image" ? [block] : textBlocks(textOf(block))));
  });
  return { role: "user", content: kept.length > 0 ? kept : textBlocks(stringOf(message) ?? "[compacted]") };
}
