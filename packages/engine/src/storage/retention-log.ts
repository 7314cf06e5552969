import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Engine } from "../engine.ts";

export function retentionLog({ home }: Engine): string {
  return join(home, "retention.log");
}

/** Retention often runs with nobody watching, so it keeps a line for each thing that it does. */
export function noteRetention(engine: Engine, text: string): void {
  appendFileSync(retentionLog(engine), `${new Date(engine.clock()).toISOString()} ${text}\n`, { mode: 0o600 });
}

export function lastRetentionNote(engine: Engine): string | undefined {
  const file = retentionLog(engine);
  return existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n").at(-1) : undefined;
}
