import { randomBytes } from "node:crypto";
import { createWriteStream, lstatSync, renameSync, rmSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { messageOf, RespoolError, systemCode } from "@respool/model/errors";

export async function* textOf(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const piece of pieces) yield decoder.decode(piece, { stream: true });
}

/** Writes all of a file or none of it, and gives its size. Only with `replace` does it take the place of another. */
export async function writeFileWhole(
  path: string,
  pieces: AsyncIterable<Uint8Array>,
  replace: boolean,
): Promise<number> {
  const first = replace ? `${path}.${randomBytes(4).toString("hex")}.tmp` : path;
  let isOurs = false;
  try {
    const there = lstatSync(path, { throwIfNoEntry: false });
    if (there && !there.isFile()) {
      const hint = "Name a new file, or leave out `-o` to write to standard output.";
      throw new RespoolError("IN_THE_WAY", `${path} is there already, and is not a plain file.`, hint);
    }
    // A conversation may hold secrets, so it is as private as the home that it comes from.
    const stream = createWriteStream(first, { flags: "wx", mode: 0o600 }).on("open", () => {
      isOurs = true;
    });
    await pipeline(pieces, stream);
    if (replace) renameSync(first, path);
    return stream.bytesWritten;
  } catch (cause) {
    if (isOurs) rmSync(first, { force: true });
    if (cause instanceof RespoolError) throw cause;
    if (systemCode(cause) === "EEXIST")
      throw new RespoolError(
        "IN_THE_WAY",
        `${path} already exists.`,
        "Name a new file, or add `--force` to replace it.",
      );
    throw new RespoolError("WRITE_FAILED", `Cannot write ${path}: ${messageOf(cause)}.`, "Name another file.", {
      cause,
    });
  }
}
