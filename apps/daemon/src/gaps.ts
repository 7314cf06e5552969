import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { recordBody } from "@respool/client/api";
import { GAPS_FOLDER, gapFile } from "@respool/client/home";
import { type Call, type Engine, type Report, record } from "@respool/engine";
import { systemCode } from "@respool/model";
import { Work } from "@respool/store";
import { z } from "zod";

const MOST_REASON_LENGTH = 500;

const missed = z.object({ time: z.number(), reason: z.string(), report: recordBody.optional().catch(undefined) });

/** Records a report, after the gap that its recorder has noted since its last one, if any. */
export async function recordAfterGap(engine: Engine, call: Call, report: Report): ReturnType<typeof record> {
  const file = gapFile(engine.home, report.agent, report.id);
  if (report.subagent || !existsSync(file)) return record(engine, call, report);
  const text = readFileSync(file, "utf8");
  rmSync(file);
  const gaps = missedIn(text)
    .slice(0, 1)
    .map(({ time, reason }) => ({ time, reason: reason.slice(0, MOST_REASON_LENGTH) }));
  try {
    return await record(engine, call, { ...report, gaps });
  } catch (error) {
    if (systemCode(error) !== "NO_CHECKOUT") appendFileSync(file, text);
    throw error;
  }
}

/** Records what agents said while no daemon ran, also those that will never report again. */
export async function recordGaps(engine: Engine): Promise<void> {
  const folder = join(engine.home, GAPS_FOLDER);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    try {
      const reports = missedIn(readFileSync(join(folder, name), "utf8")).flatMap(({ report }) => report ?? []);
      const lastOfEach = new Map(reports.map((report) => [report.subagent, report]));
      for (const report of lastOfEach.values()) {
        // The folder may have changed since, so this is no turn's end, but a fresh look.
        const again: Report = { ...report, event: "start", tell: undefined };
        if (report.event === "end" && report.transcript)
          await recordAfterGap(engine, { author: report.agent, work: new Work() }, again);
      }
    } catch {
      // Its agent's next report takes it, or has just done so.
    }
  }
}

function missedIn(text: string): z.infer<typeof missed>[] {
  return text.split("\n").flatMap((line) => {
    try {
      return [missed.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
