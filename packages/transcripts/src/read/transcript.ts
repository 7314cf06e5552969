import { hashOf, listed, type Message, type Native, RespoolError } from "@respool/model";
import { isAgent, READERS, type TranscriptFormat } from "../formats/index.ts";
import { type Detected, detect, noTranscript } from "./detect.ts";
import { forkName, type Node, Outline, START } from "./outline.ts";
import { Rows, type Source } from "./rows.ts";
import { Findings, type Step } from "./step.ts";

/** One op's worth of a transcript. It goes on `branch`, after the piece whose key is `after`. */
export type Piece = { key: string; after: string; branch: string; time?: number } & (
  | { kind: "message"; message: Message }
  /** Only the messages with the keys `keeps` stay, after the summary. */
  | { kind: "summary"; message: Message; keeps: string[] }
  | { kind: "back"; to: string; native?: Native }
  /** The branch ends here. Its key is `after`, a slash and more. */
  | { kind: "end"; native?: Native }
);

export interface Transcript {
  format: TranscriptFormat;
  /** The agent's own id for the session. An array of messages has none. */
  session?: string;
  name?: string;
  warnings: string[];
  /** The key of every message and move. */
  keys: Set<string>;
  /** The key at which the agent would go on. */
  live: string;
  /** Reads the source again. A piece comes after those that it names. */
  pieces(): AsyncGenerator<Piece>;
}

export interface OpenOptions {
  /** What messages call the file. */
  name: string;
  /** The branch of the live conversation. */
  trunk: string;
  format?: TranscriptFormat;
}

const MOST_LINES_LISTED = 50;

/** Reads a transcript through once, holding only its outline. Throws `BAD_TRANSCRIPT` if it is none. */
export async function openTranscript(source: Source, { name, trunk, format }: OpenOptions): Promise<Transcript> {
  const detected = await detect(source, name, format);
  const [rows, found, outline] = [new Rows(source), new Findings(), new Outline()];
  for await (const step of stepsOf(rows, detected, found)) outline.add(step);
  if (outline.nodes.every(({ kind }) => kind === "bookkeeping")) throw noTranscript(name, "it holds no messages");

  const live = found.live ?? found.last;
  const ends = outline.assignBranches(outline.at(live), trunk);
  const problems: [string, number[]][] = [["damaged, and left out", [...rows.splitter.damaged]], ...found.problems];
  const warnings = problems
    .filter(([, lines]) => lines.length > 0)
    .map(([problem, lines]) => {
      const numbers = listed(lines.map(String), MOST_LINES_LISTED);
      return `${name}, ${lines.length > 1 ? "lines" : "line"} ${numbers}: ${problem}.`;
    });
  if (rows.isGarbled) warnings.push(`${name} has bytes that are not UTF-8 or UTF-16. They were read as U+FFFD.`);
  return {
    format: detected.format,
    session: found.session,
    name: found.name,
    warnings,
    keys: new Set(outline.nodes.map(({ key }) => key)),
    live: outline.keyAt(live),
    pieces: () => piecesOf(stepsOf(new Rows(source), detected, new Findings()), detected, outline, ends, trunk),
  };
}

async function* stepsOf(rows: Rows, { format, envelope, frame }: Detected, found: Findings): AsyncGenerator<Step> {
  const reader = READERS[format].read(found, envelope);
  for await (const row of rows) {
    // A log has one row to a line, whatever has been done to it since.
    yield* reader.read(frame || !row.text.includes("\n") ? row : { ...row, text: JSON.stringify(row.value) });
  }
  yield* reader.end?.() ?? [];
}

/** Bookkeeping goes with each message that follows it, or else with the next in the file, or else with the end. */
async function* piecesOf(
  steps: AsyncIterable<Step>,
  { format, frame }: Detected,
  outline: Outline,
  ends: ReadonlyMap<string, Node>,
  trunk: string,
): AsyncGenerator<Piece> {
  const waiting = new Map<Node | undefined, { steps: Step[]; uses: number }>();
  const strays: Step[] = [];
  const take = (node: Node | undefined): Step[] => {
    const entry = waiting.get(node);
    if (entry && --entry.uses === 0) waiting.delete(node);
    return entry?.steps ?? [];
  };
  const nativeOf = (own: Step[], more: Partial<Native>): Native | undefined => {
    const records = own.toSorted((a, b) => a.id - b.id).flatMap((step) => step.records);
    return isAgent(format) ? { agent: format, records, ...more } : undefined;
  };

  let count = 0;
  for await (const step of steps) {
    const node = outline.at(count++);
    if (node?.key !== outline.keyOf(step)) throw changed();
    if (node.branch === undefined) {
      strays.push(step);
      continue;
    }
    const own = [...take(node.parent), step];
    if (node.kind === "bookkeeping") {
      waiting.set(node, { steps: own, uses: node.children + Number(node === ends.get(trunk)) });
      continue;
    }
    const after = outline.keyAt(step.parent);
    const native = nativeOf([...own, ...(node.branch === trunk ? strays.splice(0) : [])], {
      frame: after === START ? frame : undefined,
      midway: step.records.length === 0 || undefined,
    });
    const piece = { key: node.key, after, branch: node.branch, time: step.time };
    if (!step.message) {
      // What the agent took back stays, as a branch.
      yield { kind: "end", key: `${after}/left`, after, branch: forkName(after) };
      yield { ...piece, kind: "back", to: outline.keyAt(step.back?.to), native };
    } else if (step.compacts) {
      const keeps = outline.messagesBetween(step.compacts.keepFrom, step.parent);
      yield { ...piece, kind: "summary", message: { ...step.message, native }, keeps };
    } else yield { ...piece, kind: "message", message: { ...step.message, native } };
  }
  if (count !== outline.nodes.length) throw changed();

  for (const [branch, node] of ends) {
    const native = nativeOf(branch === trunk ? [...take(node), ...strays] : [], { frame });
    const texts = [frame ? frame.head + frame.tail : "0", ...(native?.records ?? [])];
    const mark = hashOf(JSON.stringify([branch, ...texts.map((text) => JSON.parse(text) as unknown)])).slice(0, 16);
    yield { kind: "end", key: `${node.key}/${mark}`, after: node.key, branch, native };
  }
}

function changed(): RespoolError {
  return new RespoolError("FILE_CHANGED", "The transcript was rewritten while it was read.", "Import it again.");
}
