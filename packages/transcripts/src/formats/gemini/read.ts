import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, objectOf, objectsOf, stringOf, timeOf } from "../../json.ts";
import { type Findings, MAX_HELD, type Reader, type Step, UNKNOWN_TYPE } from "../../read/step.ts";
import { compressionIn } from "./compression.ts";
import type { Entry } from "./entry.ts";
import { gistOf, isAnswered, messagesOf } from "./message.ts";

const TYPES = new Set<unknown>(["user", "gemini", "info", "warning", "error"]);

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
  /** The calls that have their result. A later row may repeat it. */
  const answered = new Set<string>();
  let length = 0;
  /** The first of `held` that the row being read has touched. */
  let touched = 0;
  /** Gemini has reopened the chat, and may be adding rows that only its next patch explains. */
  let isReopening = false;

  const describe = ({ sessionId, summary }: Json): void => {
    found.session ??= stringOf(sessionId);
    found.name = stringOf(summary) ?? found.name;
  };

  const update = (entry: Entry, row: Json, line: number): void => {
    if (entry.isOpen && isAnswered(row) && "type" in row) {
      entry.isOpen = false;
      entry.results = { records: [], id: `${entry.id}:1`, row, onlyResults: true };
      held.push(entry.results);
      return;
    }
    if (!entry.row) {
      found.report(line, "a change to a much earlier message is kept, but not applied");
      return;
    }
    if (!isDeepStrictEqual(messagesOf(entry.row), messagesOf(row))) touched = Math.min(touched, held.indexOf(entry));
    [entry.row, entry.gist] = [row, gistOf(row)];
  };

  const put = (row: Json, line: number): void => {
    if ("content" in row && !TYPES.has(row.type)) found.report(line, UNKNOWN_TYPE);
    const known = byId.get(row.id);
    if (known) {
      update(known, row, line);
      return;
    }
    const entry = { records: [], id: row.id, row, gist: gistOf(row) };
    for (const list of [held, live]) list.push(entry);
    if (row.id !== undefined) byId.set(row.id, entry);
  };

  const keep = (count: number, line: number): void => {
    if (count >= live.length) return;
    for (const { id } of live.splice(count)) byId.delete(id);
    held.push({ records: [], back: { to: live.findLast(({ isAstray }) => !isAstray), line } });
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
    const removed = new Set([given.removeIds].flat());
    const order = new Map([given.orderIds].flat().map((id, index) => [id, index]));
    const placeOf = ({ id }: Entry): number => order.get(id) ?? -1;
    rearrange(
      live.filter(({ id }) => !removed.has(id)).sort((a, b) => placeOf(a) - placeOf(b)),
      line,
    );
  };

  /** Each time it reopens a chat, Gemini removes its notices and slips in rows that say nothing new. That is no move. */
  const rearrange = (left: Entry[], line: number): void => {
    const [before, after] = [live.filter(({ gist }) => gist), left.filter(({ gist }) => gist)];
    const differs = before.findIndex((entry, index) => entry !== after[index]);
    const compression = differs === 0 ? compressionIn(before, after) : undefined;
    if (compression) {
      compression.summary.compacts = { keepFrom: compression.keepFrom };
      for (const [index, entry] of left.entries()) {
        if (compression.copies.has(entry)) entry.repeats = { original: compression.copies.get(entry) };
        // Results stand where their reply does.
        else if (!entry.gist && entry.row) entry.repeats = left[index - 1]?.repeats;
      }
      touched = Math.min(touched, held.indexOf(compression.summary));
    } else if (differs >= 0 && after.slice(differs).every(({ row }) => row)) {
      const same = left.indexOf(after[differs] as Entry);
      const moved = same < 0 ? [] : left.slice(same).flatMap(({ row }) => (row ? [row] : []));
      keep(live.indexOf(before[differs] as Entry), line);
      for (const row of moved) put(row, line);
      return;
    } else if (differs >= 0) found.report(line, "a change among much earlier messages is kept, but not applied");

    const places = new Map(live.map((entry, index) => [entry, index]));
    let next = Number.POSITIVE_INFINITY;
    for (const entry of left.toReversed()) {
      const place = places.get(entry) ?? 0;
      if (entry.gist) next = place;
      else entry.isAstray ||= place > next;
    }
    byId.clear();
    live.length = 0;
    for (const entry of left) {
      live.push(entry);
      if (entry.id !== undefined) byId.set(entry.id, entry);
    }
  };

  function* release(entry: Entry): Generator<Step> {
    const { records, row = {}, back, compacts, repeats } = entry;
    const said = repeats ? [] : messagesOf(row).slice(entry.onlyResults ? 1 : 0);
    const messages = said.flatMap(({ role, content: all }) => {
      const content = all.filter((block) => block.type !== "tool-result" || !answered.has(block.id));
      for (const block of content) {
        if (block.type === "tool-call") answered.delete(block.id);
        if (block.type === "tool-result") answered.add(block.id);
      }
      return content.length > 0 ? [{ role, content }] : [];
    });
    const [name, time] = [back ? `back:${back.line}` : stringOf(entry.id), timeOf(row.timestamp)];
    entry.first = (found.last ?? -1) + 1;
    if (compacts)
      yield found.step({ name, records, time, message: messages[0], compacts: { keepFrom: compacts.keepFrom?.first } });
    else yield* found.stepsOfRow(messages, { name, records, time, back: back && { to: stepOf(back.to) } });
    for (const record of records) length -= record.length;
    const isOpen = row.type === "gemini" && messages.length === 1 && !entry.onlyResults;
    Object.assign(entry, { step: found.last, row: undefined, records: [], isOpen });
  }

  describe(envelope);
  return {
    *read({ text, value: row, line }): Generator<Step> {
      touched = held.length;
      const settings = isGeminiHeader(row) ? row : objectOf(row.$set);
      describe(settings);
      if (!("type" in row)) isReopening = "sessionId" in objectOf(row.$set);
      if (Array.isArray(settings.messages)) replaceAll(objectsOf(settings.messages), line);
      else if (isObject(row.$patch)) patch(row.$patch, line);
      else if ("$rewindTo" in row) keep(Math.max(0, live.indexOf(byId.get(row.$rewindTo) as Entry)), line);
      else if ("type" in row) put(row, line);

      // The rows since the first touched entry state it only together, so they all go with the last.
      const run = held.slice(touched);
      const records = [...run.flatMap((entry) => entry.records.splice(0)), text];
      const last = run.findLast((entry) => !entry.repeats && (entry.row ?? entry.back));
      if (last) last.records = records;
      else held.push({ records });
      length += text.length;
      while (length > MAX_HELD && held.length > 1) yield* release(held.shift() as Entry);
    },
    *settle(): Generator<Step> {
      if (isReopening) return;
      // A reply is written first as text, then with its calls, and then with their results. Notices may come between.
      const last = held.findLastIndex(({ row }) => row?.type === "gemini" || row?.type === "user");
      const { row, repeats } = held[last] ?? {};
      const mayGrow = row?.type === "gemini" && !repeats && !isAnswered(row);
      for (const entry of held.splice(0, mayGrow ? last : held.length)) yield* release(entry);
    },
    *end(): Generator<Step> {
      for (const entry of held.splice(0)) yield* release(entry);
    },
  };
}

/** The step after which the conversation is as it was at this entry. */
function stepOf(entry: Entry | undefined): number | undefined {
  if (entry?.repeats) return stepOf(entry.repeats.original);
  return entry?.results?.step ?? entry?.step;
}

/** A patch gives only the changed fields of the calls that it names. */
function patched(row: Json, change: Json): Json {
  const changes = objectsOf(change.toolCalls);
  const toolCalls = objectsOf(row.toolCalls).map((call) => ({ ...call, ...changes.find(({ id }) => id === call.id) }));
  const added = changes.filter(({ id }) => !toolCalls.some((call) => call.id === id));
  return { ...row, ...change, toolCalls: [...toolCalls, ...added] };
}
