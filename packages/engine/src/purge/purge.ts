import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { Folder } from "@respool/checkout";
import { compareText, type Hash, isWithin, RespoolError, systemCode } from "@respool/model";
import { toPaste } from "@respool/model/shell-line";
import { isLoss, type ObjectStore, type Store } from "@respool/store";
import type { Call } from "../call.ts";
import type { Engine } from "../engine.ts";
import { treePath } from "../read/tree-path.ts";
import type { Scope } from "../scope.ts";
import { claim } from "../share/claim.ts";
import { inStorageTurn } from "../storage/turn.ts";
import { finishErasing } from "./erase.ts";
import { type Found, findVersions } from "./find.ts";

export interface Purged {
  path: string;
  dryRun: boolean;
  versions: number;
  bytes: number;
  sessions: string[];
  copies: string[];
  onDisk: string[];
  shared: string[];
  kept: number;
  warnings: string[];
}

/** Erases every version of a file, or of a folder's files, from the store. Ops and trees stay, and no checkout is written to. */
export function purge(scope: Scope, call: Call, request: { path: string; dryRun?: boolean }): Promise<Purged> {
  const { engine, log } = scope;
  const { store } = engine;
  const path = treePath(scope, request.path);
  if (path === "") {
    const hint = "Name a file or a folder in it. `respool sessions remove` removes a whole session.";
    throw new RespoolError("BAD_PATH", "The whole checkout cannot be purged.", hint);
  }
  return inStorageTurn(engine, async () => {
    log.requireUnremoved();
    const found = await findVersions(store, log, path, call.work);
    if (found.hashes.size === 0) {
      const hint = `${toPaste("respool log --all --", [path.startsWith("-") ? `./${path}` : path])} lists the changes to it. Nothing was erased.`;
      throw new RespoolError("NOT_FOUND", `No content was ever captured at ${path}.`, hint);
    }
    const purged = describe(engine, path, found);
    purged.warnings.push(...(await includedWarnings(engine, call, found)));
    if (request.dryRun) return purged;

    call.work.throwIfCancelled();
    await commit(engine, call, path, found);
    // A capture may have been under way.
    const later = await findVersions(store, log, path, call.work);
    if ([...later.hashes].some((hash) => !found.hashes.has(hash))) await commit(engine, call, path, later);
    return { ...purged, dryRun: false, kept: (await finishErasing(engine, call.work)).length };
  });
}

function describe({ store, home }: Engine, path: string, found: Found): Purged {
  const aside = join(home, "damaged");
  const sizes = [...found.hashes].flatMap((hash) => store.objects.describe(hash)?.size ?? []);
  const paths = new Set([...found.sessions.values()].flat().map((place) => place.path));
  const sessions = [...found.sessions.keys()].map(({ id }) => id);
  return {
    path,
    dryRun: true,
    versions: sizes.length,
    bytes: sizes.reduce((sum, size) => sum + size, 0),
    sessions,
    copies: [...paths].filter((other) => !isWithin(other, path)).sort(compareText),
    onDisk: filesOnDisk(store, found).flatMap(([dir, paths]) => paths.map((path) => join(dir, path))),
    shared: sessions.filter((id) => store.shares.find(id)),
    kept: 0,
    warnings: existsSync(aside)
      ? [`${aside} has what a repair moved aside, and may still hold it. Delete that folder.`]
      : [],
  };
}

/** By the folder of each checkout. */
function filesOnDisk({ folders }: Store, found: Found): [dir: string, paths: string[]][] {
  return [...found.folders].flatMap(([id, all]): [string, string[]][] => {
    const dir = folders.find(id)?.dir;
    const paths = [...all].filter((path) => dir && mayBeFile(join(dir, path)));
    return dir && paths.length > 0 ? [[dir, paths]] : [];
  });
}

async function includedWarnings({ store, folders }: Engine, { work }: Call, found: Found): Promise<string[]> {
  const included: string[] = [];
  for (const [dir, files] of filesOnDisk(store, found)) {
    await folders.use(dir, async (folder) => {
      // Only a look at the folder reads its rules. One that cannot be read captures nothing either.
      await folder.observe(work).catch(() => work.throwIfCancelled());
      included.push(...files.filter((path) => folder.includes(path)).map((path) => join(dir, path)));
    });
  }
  return included.map(
    (file) => `A \`!\` rule in .respoolignore includes ${file}, so it can be captured again. Remove that rule first.`,
  );
}

function mayBeFile(file: string): boolean {
  try {
    return lstatSync(file).isFile();
  } catch (error) {
    return systemCode(error) === "EACCES";
  }
}

/** The one commit after which the purge is certain to be finished. It returns once no earlier work in those folders is left. */
async function commit(engine: Engine, call: Call, path: string, found: Found): Promise<void> {
  const { store, folders } = engine;
  const { objects } = store;
  const open = new Map<Folder, string[]>();
  for (const [dir, paths] of filesOnDisk(store, found))
    await folders.use(dir, (folder) => void open.set(folder, paths));
  store.transaction(() => {
    for (const hash of found.hashes) objects.absences.purge(hash, path, partsOf(objects, hash));
    for (const [log, places] of found.sessions) claim(engine, log, call.author, "content.purged", places);
    for (const [folder, paths] of open) {
      for (const file of paths) {
        objects.absences.addPurgedPath(file);
        folder.leaveAlone(file);
      }
    }
  });
  for (const { dir } of open.keys()) await folders.use(dir, () => {});
}

/** The chunks that a damaged list no longer names go too, since nothing reaches them. */
function* partsOf(objects: ObjectStore, hash: Hash): Generator<Hash> {
  try {
    yield* objects.parts(hash);
  } catch (error) {
    if (!isLoss(error)) throw error;
  }
}
