import { type Hash, REPAIR_HINT, RespoolError, type Version } from "@respool/model";
import { UNSAFE } from "@respool/model/unsafe-text";
import type { Work } from "@respool/store";
import type { Target } from "./target.ts";

/** Commits are made on this name, which is reset before the end and so never written. */
const SCRATCH_REF = "refs/respool/export";
/** Git's own tools stop at the year 2099. */
const LAST_SECOND = 4_102_444_799;

export interface FileChange {
  path: string;
  /** Null deletes it. */
  version: Version | null;
}

export interface Commit {
  author: string;
  time: number;
  message: string;
  changes: FileChange[];
}

export function gitMode(version: Version): string {
  return version.type === "symlink" ? "120000" : version.mode & 0o100 ? "100755" : "100644";
}

/** A line of `git var`'s form, with nothing in it that could end a field. */
export function identity(name: string, time: number): string {
  const seconds = Math.min(LAST_SECOND, Math.max(0, Math.floor(time / 1000)));
  return `${name.replace(/[<>]/g, "").replace(UNSAFE, "").trim() || "unknown"} <respool@localhost> ${seconds} +0000`;
}

/**
 * The input for `git fast-import --done`, which then prints each commit's id and changes no ref. Messages and contents go
 * by their length and paths are quoted, so no recorded text is ever read as a command.
 */
export async function* importStream(
  commits: readonly Commit[],
  { base, prefix, committer }: Target & { committer: string },
  read: (hash: Hash) => Iterable<Buffer>,
  work: Work,
): AsyncGenerator<Buffer | string> {
  work.begin("Writing commits", commits.length);
  for (const [index, { author, time, message, changes }] of commits.entries()) {
    yield `commit ${SCRATCH_REF}\nmark :${index + 1}\nauthor ${identity(author, time)}\ncommitter ${committer}\n`;
    yield data(`${message.replaceAll("\0", "").toWellFormed()}\n`);
    if (index === 0 && base) yield `from ${base}\n`;
    // Deletions come first: a file may take the place of a folder.
    for (const { path, version } of changes) if (!version) yield `D ${quoted(prefix + path)}\n`;
    for (const { path, version } of changes) {
      if (!version) continue;
      yield `M ${gitMode(version)} inline ${quoted(prefix + path)}\n`;
      if (version.type === "symlink") {
        yield data(version.target);
        continue;
      }
      yield `data ${version.size}\n`;
      yield* exactly(version.size, read(version.hash), path, work);
      yield "\n";
    }
    yield `\nget-mark :${index + 1}\n`;
    await work.advance();
  }
  yield `reset ${SCRATCH_REF}\n\ndone\n`;
}

/** An entry's size comes from an op. Bytes beyond it would be read as commands. */
async function* exactly(size: number, pieces: Iterable<Buffer>, path: string, work: Work): AsyncGenerator<Buffer> {
  let left = size;
  for (const piece of pieces) {
    left -= piece.length;
    if (left < 0) break;
    yield piece;
    await work.advance(0, piece.length);
  }
  if (left !== 0) throw new RespoolError("STORE_DAMAGED", `${path} does not have its recorded size.`, REPAIR_HINT);
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}\n`;
}

function quoted(path: string): string {
  return `"${path.replace(/[^ -\u{10ffff}]|["\\]/gu, (one) => `\\${one.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}
