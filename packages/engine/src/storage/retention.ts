import { statSync } from "node:fs";
import { RespoolError, systemCode } from "@respool/model";
import type { Log, Work } from "@respool/store";
import { type Retention, readConfig } from "../config.ts";
import type { Engine } from "../engine.ts";
import { lastActive } from "../read/sessions.ts";
import { describeRemoval, type Removed, removeIf } from "./remove.ts";
import { noteRetention } from "./retention-log.ts";
import { tally } from "./tally.ts";
import { inStorageTurn } from "./turn.ts";
import { usesOf } from "./uses.ts";

const HOUR = 60 * 60_000;
const DAY = 24 * HOUR;

type Rule = "age" | "size";

export interface PruneRequest extends Retention {
  dryRun?: boolean;
  /** Remove none but these, such as those of a dry run that a person has agreed to. */
  only?: string[];
}

export interface Pruned {
  rules: Retention;
  removed: (Removed & { rule: Rule })[];
  /** Those that a rule would have taken. */
  spared: { id: string; reason: string }[];
}

/** Removes the sessions that are too old, then the oldest while all take too much. The rules default to those of config.json. */
export function prune(engine: Engine, work: Work, request: PruneRequest): Promise<Pruned> {
  return inStorageTurn(engine, () => applyRetention(engine, work, request));
}

/** `prune`, for a caller that has the storage turn. */
export async function applyRetention(
  engine: Engine,
  work: Work,
  { dryRun, only, ...given }: PruneRequest,
): Promise<Pruned> {
  // Read afresh, so that a rule which was taken out removes nothing more.
  const rules = hasRule(given) ? given : readConfig(engine.home).retention;
  const { chosen, spared } = await choose(engine, work, rules);
  const removed: Pruned["removed"] = [];
  const gone = new Set<string>();
  for (const [log, rule] of chosen) {
    await work.advance(0);
    work.throwIfCancelled();
    if (only && !only.includes(log.id)) continue;
    const one = dryRun ? describeRemoval(engine, log, gone) : await removeUnlessSpared(engine, log, rule, spared);
    if (!one) continue;
    removed.push({ ...one, rule });
    gone.add(log.id);
  }
  return { rules, removed, spared };
}

function hasRule({ maxAgeDays, maxSize }: Retention): boolean {
  return maxAgeDays !== undefined || maxSize !== undefined;
}

/** What the rules take, oldest first. */
async function choose(
  engine: Engine,
  work: Work,
  rules: Retention,
): Promise<{ chosen: Map<Log, Rule>; spared: Pruned["spared"] }> {
  const { store } = engine;
  const { maxAgeDays = Number.POSITIVE_INFINITY, maxSize } = rules;
  const sessions: { log: Log; idle: number; reason: string | undefined }[] = [];
  for (const { id } of hasRule(rules) ? store.sessions.byActivity() : []) {
    const log = store.sessions.get(id);
    sessions.push({ log, idle: idleFor(engine, log), reason: reasonToSpare(engine, log) });
    await work.advance(0);
  }
  sessions.sort((a, b) => b.idle - a.idle);
  const [kept, free] = [sessions.filter(({ reason }) => reason), sessions.filter(({ reason }) => !reason)];
  const isOld = ({ idle }: { idle: number }): boolean => idle > maxAgeDays * DAY;
  const chosen = new Map<Log, Rule>(free.filter(isOld).map(({ log }) => [log, "age"]));

  let excess = 0;
  if (maxSize !== undefined) {
    // In this order, removing sessions from the end frees just what each was the first to need.
    const logs = [...kept, ...free.filter((session) => !isOld(session)).reverse()].map(({ log }) => log);
    work.begin("Measuring sessions", logs.length);
    const tallies = await tally(store, logs, work, { knownTotal: () => 0 });
    excess = tallies.reduce((sum, { first }) => sum + first, -maxSize);
    for (const log of logs.slice(kept.length).reverse()) {
      if (excess <= 0) break;
      chosen.set(log, "size");
      excess -= tallies.pop()?.first ?? 0;
    }
  }
  const spared = kept.filter((session) => excess > 0 || isOld(session));
  return { chosen, spared: spared.map(({ log, reason = "" }) => ({ id: log.id, reason })) };
}

/** A session that was restored or imported is as new as its arrival, however old its ops. */
function idleFor({ store, clock }: Engine, log: Log): number {
  return clock() - Math.max(lastActive(log), store.sessions.arrived(log.id));
}

/** Worded to follow "it". */
function reasonToSpare(engine: Engine, log: Log): string | undefined {
  const { folders, gates, sessions } = engine.store;
  if (log.index.hasLabel()) return "has a labelled checkpoint";
  const [use] = usesOf(engine, log);
  if (use) return use;
  for (const { folder } of folders.checkoutsOf(log.id)) {
    const dir = folders.find(folder)?.dir ?? "";
    if (sessions.latestIn(folder) !== log.id) continue;
    if (!isGone(dir)) return `is the current session of ${dir}`;
    // The folder may be on a disk that is not mounted now.
    if (gates.hasAny(folder)) return `keeps the guards and protections of ${dir}`;
  }
  return idleFor(engine, log) < HOUR ? "was active within the hour" : undefined;
}

/** A folder that cannot be looked at may well be there. */
function isGone(dir: string): boolean {
  try {
    return !statSync(dir).isDirectory();
  } catch (error) {
    return systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR";
  }
}

/** Someone may have gone back to the session since it was chosen. */
async function removeUnlessSpared(
  engine: Engine,
  log: Log,
  rule: Rule,
  spared: Pruned["spared"],
): Promise<Removed | undefined> {
  const check = (): void => {
    const reason = reasonToSpare(engine, log);
    if (reason) throw new RespoolError("SESSION_IN_USE", reason, "");
  };
  try {
    const removed = await removeIf(engine, log, check);
    const [name, dirs] = [JSON.stringify(removed.name ?? ""), JSON.stringify(removed.checkouts.map(({ dir }) => dir))];
    noteRetention(engine, `Removed session ${log.id} by ${rule}: name ${name}, folders ${dirs}.`);
    return removed;
  } catch (error) {
    if (!(error instanceof RespoolError) || error.code !== "SESSION_IN_USE") throw error;
    spared.push({ id: log.id, reason: error.message });
    return undefined;
  }
}
