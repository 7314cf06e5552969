import { existsSync, statfsSync, statSync } from "node:fs";
import { messageOf, sized } from "@respool/model";
import { isLoss, STORE_FORMAT } from "@respool/store";
import { readConfig } from "../config.ts";
import type { Engine } from "../engine.ts";
import { lastRetentionNote, retentionLog } from "../storage/retention-log.ts";

const LOW_SPACE = 500 * 1024 * 1024;

export interface Check {
  name: string;
  status: "ok" | "warning" | "failed";
  detail: string;
  hint?: string;
}

/** Quick checks of what recording depends on. `verify` is the thorough one. */
export async function doctor(engine: Engine): Promise<{ ok: boolean; checks: Check[] }> {
  const checks = [
    checkStore(engine),
    checkSpace(engine),
    ...(await checkBudget(engine)),
    ...checkConfig(engine),
    ...checkRetention(engine),
    await checkJournal(engine),
    checkWatching(engine),
    ...checkFolders(engine),
  ];
  return { ok: checks.every(({ status }) => status !== "failed"), checks };
}

function megabytes(bytes: number): string {
  return `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}

function checkStore({ store }: Engine): Check {
  const { path } = store.database;
  try {
    store.probe();
    return {
      name: "store",
      status: "ok",
      detail: `${path} takes durable writes (format ${STORE_FORMAT}, ${megabytes(statSync(path).size)})`,
    };
  } catch (error) {
    return {
      name: "store",
      status: "failed",
      detail: messageOf(error),
      hint: isLoss(error) ? error.hint : "Check that the home's disk has room and is writable.",
    };
  }
}

function checkSpace({ home }: Engine): Check {
  const { bavail, bsize } = statfsSync(home);
  const detail = `${megabytes(bavail * bsize)} free for the home`;
  if (bavail * bsize >= LOW_SPACE) return { name: "space", status: "ok", detail };
  return {
    name: "space",
    status: "warning",
    detail,
    hint: "On a full disk, recording fails with an error until there is room.",
  };
}

async function checkBudget({ upkeep }: Engine): Promise<Check[]> {
  const name = "budget";
  try {
    const { bytes, budget, warnings } = upkeep.check();
    const detail = `the store takes ${sized(bytes)}${budget === null ? ", and has no budget" : ` of ${sized(budget)}`}`;
    if (warnings.length === 0) return [{ name, status: "ok", detail }];
    return (await upkeep.checkBriefly()).warnings.map((detail) => ({ name, status: "warning", detail }));
  } catch (error) {
    return [{ name, status: "warning", detail: messageOf(error) }];
  }
}

/** The daemon goes on with the settings that it has, so nothing else tells of a bad edit before the next start. */
function checkConfig({ home }: Engine): Check[] {
  try {
    readConfig(home);
    return [];
  } catch (error) {
    const hint = "Correct it. Until then `gc` and retention refuse to run, and no daemon can start.";
    return [{ name: "config", status: "failed", detail: messageOf(error), hint }];
  }
}

function checkRetention(engine: Engine): Check[] {
  const note = lastRetentionNote(engine);
  if (note === undefined) return [];
  const status = /^\S+ Failed/.test(note) ? "warning" : "ok";
  return [{ name: "retention", status, detail: `${retentionLog(engine)} ends: ${note}` }];
}

async function checkJournal({ replica }: Engine): Promise<Check> {
  try {
    await replica.fold();
    return { name: "journal", status: "ok", detail: "every op is in its Automerge document" };
  } catch (error) {
    return {
      name: "journal",
      status: "failed",
      detail: messageOf(error),
      hint: "The ops are safe in the journal. Run `respool verify --repair`.",
    };
  }
}

function checkWatching({ barrier }: Engine): Check {
  if (barrier.problem === undefined)
    return { name: "watching", status: "ok", detail: "a capture reads only the files that changed" };
  return { name: "watching", status: "warning", detail: `every capture scans its folder, because ${barrier.problem}` };
}

function checkFolders({ store, folders, barrier }: Engine): Check[] {
  const checks = store.folders.all().flatMap(({ id, dir }): Check[] => {
    if (!existsSync(dir))
      return [
        {
          name: "folder",
          status: "warning",
          detail: `${dir} is gone`,
          hint: "`respool materialize` can still write its files.",
        },
      ];
    if (store.folders.intent(id) === undefined) return [];
    return [
      {
        name: "folder",
        status: "warning",
        detail: `${dir} has an unfinished move`,
        hint: "Run `respool status` there, which rolls it back or says why it cannot.",
      },
    ];
  });
  for (const { dir, scanReason } of barrier.problem ? [] : folders.all()) {
    if (scanReason)
      checks.push({ name: "folder", status: "warning", detail: `every capture scans ${dir}, because ${scanReason}` });
  }
  return checks;
}
