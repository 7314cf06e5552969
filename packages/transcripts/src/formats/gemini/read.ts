import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, objectOf, objectsOf, stringOf, timeOf } from "../../json.ts";
import { type Findings, MAX_HELD, type Reader, type Step, UNKNOWN_TYPE } from "../../read/step.ts";
import { messagesOf } from "./message.ts";

const TYPES = new Set<unknown>(["user", "gemini", "info", "warning", "error"]);

/** A message, a move back, or bookkeeping. */
interface Entry {
  records: string[];
  id?: unknown;
  /** The message as it now stands, until its steps are made. */
  row?: Json;
  back?: { to?: Entry; line: number };
  /** Its last step. */
  step?: number;
}

export function isGeminiHeader(row: Json): boolean {
  return typeof row.sessionId === "string" && "projectHash" in row;
}

export function isGemini(row: Json): boolean {
  return isGeminiHeader(row) || ((row.type === "gemini" || row.type === "user") && "id" in row && "content" in row);
}

/** The log changes messages after it has written them, so entries are held back for as long as memory allows. */
export function readGemini(found: Findings, envelope: Json): Reader {
  const held: Entry[] = [];
  const live: Entry[] = [];
  const byId = new Map<unknown, Entry>();
  /** The latest reply's calls that have their result. A later row may repeat it. */
  const answered = new Set<string>();
  let length = 0;
  /** The first of `held` that the row being read has touched. */
  let touched = 0;

  const describe = ({ sessionId, summary }: Json): void => {
    found.session ??= stringOf(sessionId);
    found.name = stringOf(summary) ?? found.name;
  };

  const update = (entry: Entry, row: Json, line: number): void => {
    if (!entry.row) {
      found.report(line, "a change to a much earlier message is kept, but not applied");
      return;
    }
    if (!isDeepStrictEqual(messagesOf(entry.row), messagesOf(row))) touched = Math.min(touched, held.indexOf(entry));
    entry.row = row;
  };

  const put = (row: Json, line: number): void => {
    if ("content" in row && !TYPES.has(row.type)) found.report(line, UNKNOWN_TYPE);
    const known = byId.get(row.id);
    if (known) {
      update(known, row, line);
      return;
    }
    const entry = { records: [], id: row.id, row };
    for (const list of [held, live]) list.push(entry);
    if (row.id !== undefined) byId.set(row.id, entry);
  };

  const keep = (count: number, line: number): void => {
    if (count >= live.length) return;
    for (const { id } of live.splice(count)) byId.delete(id);
    held.push({ records: [], back: { to: live.at(-1), line } });
  };

  const replaceAll = (rows: Json[], line: number): void => {
    const differs = live.findIndex(({ id }, index) => id !== rows[index]?.id);
    if (differs >= 0) keep(differs, line);
    for (const row of rows) if (byId.get(row.id)?.step === undefined) put(row, line);
  };

  const patch = (given: Json, line: number): void => {
    for (const change of [given, ...objectsOf(given.updates)]) {
      const entry = byId.get(change.id);
      if (entry) update(entry, patched(entry.row ?? {}, change), line);
    }
    if (!given.removeIds && !given.orderIds) return;
    const [removed, order] = [new Set([given.removeIds].flat()), [given.orderIds].flat()];
    const left = live.filter(({ id }) => !removed.has(id)).sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
    if (left.some((entry, index) => !entry.row && entry !== live[index]))
      found.report(line, "much earlier messages moved, and are left out from here on");
    replaceAll(
      left.map(({ id, row }) => row ?? { id }),
      line,
    );
  };

  function* release(entry: Entry): Generator<Step> {
    const { records, row = {}, back } = entry;
    if (row.type === "gemini") answered.clear();
    const messages = messagesOf(row).flatMap(({ role, content: all }) => {
      const content = all.filter((block) => block.type !== "tool-result" || !answered.has(block.id));
      for (const block of content) if (block.type === "tool-result") answered.add(block.id);
      return content.length > 0 ? [{ role, content }] : [];
    });
    const name = back ? `back:${back.line}` : stringOf(entry.id);
    yield* found.stepsOfRow(messages, {
      name,
      records,
      time: timeOf(row.timestamp),
      back: back && { to: back.to?.step },
    });
    for (const record of records) length -= record.length;
    Object.assign(entry, { step: found.last, row: undefined, records: [] });
  }

  describe(envelope);
  return {
    *read({ text, value: row, line }): Generator<Step> {
      touched = held.length;
      const settings = isGeminiHeader(row) ? row : objectOf(row.$set);
      describe(settings);
      if (Array.isArray(settings.messages)) replaceAll(objectsOf(settings.messages), line);
      else if (isObject(row.$patch)) patch(row.$patch, line);
      else if ("$rewindTo" in row) keep(Math.max(0, live.indexOf(byId.get(row.$rewindTo) as Entry)), line);
      else if ("type" in row) put(row, line);

      // The rows since the first touched entry state it only together, so they all go with the last.
      const run = held.slice(touched);
      const records = [...run.flatMap((entry) => entry.records.splice(0)), text];
      const last = run.findLast((entry) => entry.row ?? entry.back);
      if (last) last.records = records;
      else held.push({ records });
      length += text.length;
      while (length > MAX_HELD && held.length > 1) yield* release(held.shift() as Entry);
    },
    *settle(): Generator<Step> {
      const last = held.findLastIndex(({ row }) => row);
      for (const entry of held.splice(0, held[last]?.row?.type === "gemini" ? last : held.length))
        yield* release(entry);
    },
    *end(): Generator<Step> {
      for (const entry of held.splice(0)) yield* release(entry);
    },
  };
}

/** A patch gives only the changed fields of the calls that it names. */
function patched(row: Json, change: Json): Json {
  const changes = objectsOf(change.toolCalls);
  const toolCalls = objectsOf(row.toolCalls).map((call) => ({ ...call, ...changes.find(({ id }) => id === call.id) }));
  const added = changes.filter(({ id }) => !toolCalls.some((call) => call.id === id));
  return { ...row, ...change, toolCalls: [...toolCalls, ...added] };
}
