import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { recordBody } from "@respool/client/api";
import { type Engine, missedIn, record } from "@respool/engine";
import { systemCode } from "@respool/model";
import { GAPS_FOLDER } from "@respool/model/gaps";
import { Work } from "@respool/store";

/** Records the turns that agents finished while no daemon ran. They may never report again. */
export async function recordGaps(engine: Engine): Promise<void> {
  const folder = join(engine.home, GAPS_FOLDER);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const file = join(folder, name);
    try {
      const reports = missedIn(file).flatMap(({ report }) => recordBody.safeParse(report).data ?? []);
      for (const report of new Map(reports.map((one) => [one.subagent, one])).values()) {
        // The folder may have changed since, so this is no turn's end, but a fresh look.
        if (report.event === "end" && report.transcript)
          await record(
            engine,
            { author: report.agent, work: new Work() },
            { ...report, event: "start", tell: undefined },
          );
      }
    } catch (error) {
      // After any other failure it is left for its agent's next report, if that has not just taken it.
      if (systemCode(error) === "NO_CHECKOUT") rmSync(file, { force: true });
    }
  }
}
