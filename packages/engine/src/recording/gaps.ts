import { existsSync, readFileSync, rmSync } from "node:fs";
import { gapFile } from "@respool/model/gaps";
import { z } from "zod";
import type { Engine } from "../engine.ts";
import { UNTIL_MARKED } from "./marks.ts";
import type { Recorder } from "./recorder.ts";

const MOST_REASON_LENGTH = 500;

const missedSchema = z.object({ time: z.number(), reason: z.string(), report: z.unknown() });

/** The reports in a gap file. A line that a crash cut short is passed over. */
export function missedIn(file: string): z.infer<typeof missedSchema>[] {
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line) => {
      try {
        return [missedSchema.parse(JSON.parse(line))];
      } catch {
        return [];
      }
    });
}

/** If the agent has gone on unheard, the log says so, and what it said meanwhile will be late. Gives when that began. */
export function takeGap({ home, store, clock }: Engine, recorder: Recorder): number | undefined {
  const { row } = recorder;
  const file = gapFile(home, row.agent, row.id);
  if (!existsSync(file)) return undefined;
  const { time = clock(), reason = "" } = missedIn(file)[0] ?? {};
  row.lateUntil = UNTIL_MARKED;
  store.transaction(() => {
    if (!row.subagent) recorder.missed(time, reason.slice(0, MOST_REASON_LENGTH));
    recorder.save();
    store.recordings.setLateUntil(row.agent, row.id, UNTIL_MARKED);
  });
  // A subagent leaves it for its parent.
  if (!row.subagent) rmSync(file, { force: true });
  return time;
}
