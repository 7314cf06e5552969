import assert from "node:assert/strict";
import { patch } from "@respool/engine";
import type { OpId } from "@respool/model";
import { Random } from "../support/random.ts";
import { linesOf, textOf } from "./lines.ts";
import type { Machines } from "./machines.ts";
import { type File, firstOp, Replica } from "./replica.ts";

const REPLICAS = 5;
const LINES_EACH = 10;

export interface CrissCrossed {
  /** The processor time of each join, in milliseconds, in order. */
  joins: number[];
  /** How many times each of them looked up an op, which unlike its time is the same in every run. */
  lookUps: number[];
  /** How many of them held a conflict. */
  conflicted: number;
}

/**
 * Five replicas keep rewriting their own lines of one file, while each edit reaches each of the others up to `delay`
 * edits late. So nobody ever has everything, and bases are merges of merges, back to the start.
 */
export async function crissCross(machines: Machines, edits: number, delay: number): Promise<CrissCrossed> {
  const random = new Random(delay);
  const first = firstOp(`criss-cross ${edits} ${delay}`);
  const replicas = (await machines.take(REPLICAS)).map((machine, at) => new Replica(machine, `author-${at}`, first));
  const expected = Array.from({ length: REPLICAS * LINES_EACH }, (_, at) => `line ${at}`);
  const write = ({ scope, call }: Replica, lines: string[]): Promise<unknown> =>
    patch(scope, call, { files: { file: { text: textOf(lines) } } });

  const inFlight: { due: number; from: Replica; to: Replica; ids: OpId[] }[] = [];
  const deliver = (now: number): void => {
    for (const packet of inFlight.filter(({ due }) => due <= now)) {
      inFlight.splice(inFlight.indexOf(packet), 1);
      packet.to.receive(packet.ids.map((id) => packet.from.textOf(id)));
      packet.to.fetchFrom(packet.from);
    }
  };
  const outcome: CrissCrossed = { joins: [], lookUps: [], conflicted: 0 };
  let lookUps = 0;
  for (const { history } of replicas.map(({ log }) => log)) {
    const point = history.point.bind(history);
    history.point = (id) => {
      lookUps++;
      return point(id);
    };
  }
  const look = (replica: Replica): File | undefined => {
    lookUps = 0;
    const started = process.cpuUsage();
    const head = replica.scope.head;
    const { user, system } = process.cpuUsage(started);
    if (head.parents.length > 1) outcome.lookUps.push(lookUps);
    const [file] = replica.filesAt(head.id);
    if (head.parents.length > 1) outcome.joins.push((user + system) / 1000);
    if (head.parents.length > 1 && file?.sides) outcome.conflicted++;
    return file;
  };

  for (let now = 0; now <= edits; now++) {
    const own = random.int(REPLICAS);
    const from = replicas[own] as Replica;
    const file = look(from);
    if (file?.sides) return outcome;
    const [lines, known] = [file ? linesOf(file) : expected, from.ops().length];
    // A replica's last line stays as it is, since edits that touch conflict.
    const at = own * LINES_EACH + random.int(LINES_EACH - 1);
    lines[at] = expected[at] = `line ${at}, edit ${now}`;
    await write(from, lines);
    const ids = from.ops().slice(known);
    for (const to of replicas.filter((to) => to !== from))
      inFlight.push({ due: now && now + random.int(delay + 1), from, to, ids });
    deliver(now);
  }
  deliver(Number.POSITIVE_INFINITY);
  for (const replica of replicas) assert.equal(look(replica)?.text, textOf(expected), "an edit was lost");
  return outcome;
}
