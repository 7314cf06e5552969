import * as fs from "node:fs";
import { join } from "node:path";
import { hashOf } from "@respool/model";
import { withoutChance } from "./steps.ts";

interface Item {
  /** With the bits that give its type. */
  mode: number;
  /** A file's bytes, or a link's target. */
  bytes: Buffer;
}

/** Everything under a folder by path, folders before what they hold. It is what a kill at that moment would leave. */
export type DiskState = ReadonlyMap<string, Item>;

const NOTHING = Buffer.alloc(0);
const typeOf = ({ mode }: Pick<Item, "mode">) => mode & fs.constants.S_IFMT;
export const isFolder = (item: Pick<Item, "mode">) => typeOf(item) === fs.constants.S_IFDIR;
export const isLink = (item: Pick<Item, "mode">) => typeOf(item) === fs.constants.S_IFLNK;

function same(a: Item | undefined, b: Item | undefined) {
  return a === b || (a !== undefined && a.mode === b?.mode && a.bytes.equals(b.bytes));
}

/** Gives `earlier` itself if nothing has changed, and otherwise shares its memory where it can. */
export function readState(root: string, earlier?: DiskState): DiskState {
  const state = new Map<string, Item>();
  let shared = 0;
  const visit = (folder: string) => {
    for (const name of fs.readdirSync(join(root, folder)).sort()) {
      const path = folder ? `${folder}/${name}` : name;
      const file = join(root, path);
      const stats = fs.lstatSync(file);
      const bytes = isFolder(stats) ? NOTHING : isLink(stats) ? fs.readlinkSync(file, "buffer") : fs.readFileSync(file);
      const [item, before] = [{ mode: stats.mode, bytes }, earlier?.get(path)];
      const isShared = before && same(item, before);
      state.set(path, isShared ? before : item);
      if (isShared) shared++;
      if (isFolder(stats)) visit(path);
    }
  };
  visit("");
  return earlier && shared === state.size && shared === earlier.size ? earlier : state;
}

/** Files that do not differ keep their stats. The store's are always new, since the last daemon may hold the old ones. */
export function restoreState(root: string, state: DiskState) {
  const kept = new Set<string>();
  for (const [path, item] of [...readState(root)].reverse()) {
    if (same(item, state.get(path)) && !path.startsWith("home/store.db")) kept.add(path);
    else if (isFolder(item)) {
      fs.rmSync(join(root, path), { recursive: true });
      for (const below of kept) if (below.startsWith(`${path}/`)) kept.delete(below);
    } else fs.unlinkSync(join(root, path));
  }
  for (const [path, item] of state) {
    const file = join(root, path);
    if (kept.has(path)) continue;
    if (isLink(item)) fs.symlinkSync(item.bytes, file);
    else {
      if (isFolder(item)) fs.mkdirSync(file);
      else fs.writeFileSync(file, item.bytes);
      fs.chmodSync(file, item.mode);
    }
  }
}

/** Equal for states that recovery cannot tell apart, even from two runs: the same files, and as many commits. */
export function outlineOf(state: DiskState) {
  const lines = [...state].map(([path, { mode, bytes }]) => {
    if (path === "home/store.db-wal") return `${commitsIn(bytes)} commits`;
    const isInFlight = /\.(tmp|pack|respool-partial)$/.test(path);
    const content = path.startsWith("work/") && !isInFlight ? `${mode} ${bytes.length} ${bytes.subarray(0, 64)}` : "";
    return /^home\/(cookies|store\.db-shm)/.test(path) ? "" : `${withoutChance(path)} ${content}`;
  });
  return hashOf(lines.filter(Boolean).sort().join("\n"));
}

/** How many transactions SQLite would recover from a write-ahead log: frames count while their running checksum holds. */
function commitsIn(log: Buffer) {
  if (log.length < 32) return 0;
  const frameSize = 24 + log.readUInt32BE(8);
  const word = (log.readUInt32BE(0) & 1 ? log.readUInt32BE : log.readUInt32LE).bind(log);
  let [first, second, commits] = [log.readUInt32BE(24), log.readUInt32BE(28), 0];
  for (let frame = 32; frame + frameSize <= log.length; frame += frameSize) {
    for (let at = frame; at < frame + frameSize; at += at === frame ? 24 : 8) {
      first = (first + word(at) + second) >>> 0;
      second = (second + word(at + 4) + first) >>> 0;
    }
    if (first !== log.readUInt32BE(frame + 16) || second !== log.readUInt32BE(frame + 20)) break;
    if (log.readUInt32BE(frame + 4) > 0) commits++;
  }
  return commits;
}
