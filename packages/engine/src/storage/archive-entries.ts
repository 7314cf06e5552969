import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants } from "node:zlib";
import {
  type Hash,
  hashOf,
  hashSchema,
  listOf,
  nameSchema,
  type Op,
  type Point,
  parseBounded,
  parseOp,
  parseToFirstFault,
} from "@respool/model";
import { MAX_WHOLE_OBJECT, type Work } from "@respool/store";
import { z } from "zod";
import { type ArchiveRecord, damagedArchive, HEAD_BYTES, headOf, MAX_RECORD, readRecords } from "./archive-file.ts";

const HASH_BYTES = 32;
const SIZE_BYTES = 6;
/** Entries are compressed together, so that a version of a file costs little after the one before it. */
const BLOCK = 4 * 1024 * 1024;
const QUALITY = 4;

const manifestSchema = z.object({
  session: z.string().regex(/^[0-9a-f]{20}$/),
  /** The branch that a new checkout takes. */
  branch: nameSchema,
  protected: listOf(nameSchema),
  /** How many ops there are, and a hash of the points that they must give. */
  ops: z.int().positive(),
  points: hashSchema,
  /** The files whose content is left out, being withheld or purged. */
  absent: z.record(hashSchema, z.enum(["withheld", "purged-elsewhere"])).optional(),
});

export type Manifest = z.infer<typeof manifestSchema>;

/** What an archive holds. Chunks come before their list, and objects before the ops that need them. */
export type Entry =
  | { kind: "object"; hash: Hash; content: Buffer }
  | { kind: "list"; hash: Hash; size: number; data: Uint8Array }
  | { kind: "ops" | "drafts"; ops: Op[] };

/** Entries in compressed blocks, and then the manifest that they end with. */
export async function* recordsOf(entries: AsyncGenerator<Entry, Manifest>): AsyncGenerator<ArchiveRecord> {
  const pieces: Uint8Array[] = [];
  for (let length = 0; ; ) {
    const next = await entries.next();
    if (!next.done) {
      const [kind, ...data] = bytesOf(next.value);
      const size = data.reduce((sum, piece) => sum + piece.length, 0);
      pieces.push(headOf(kind, size), ...data);
      length += size;
    }
    if (length >= BLOCK || next.done) {
      const params = { [constants.BROTLI_PARAM_QUALITY]: QUALITY, [constants.BROTLI_PARAM_SIZE_HINT]: length };
      yield {
        kind: "B",
        data: await promisify(brotliCompress)(Buffer.concat(pieces.splice(0)), { params, chunkSize: BLOCK / 4 }),
      };
      length = 0;
    }
    if (next.done) return yield { kind: "M", data: Buffer.from(JSON.stringify(next.value)) };
  }
}

function bytesOf(entry: Entry): [kind: string, ...data: Uint8Array[]] {
  switch (entry.kind) {
    case "object":
      return ["O", Buffer.from(entry.hash, "hex"), entry.content];
    case "list": {
      const size = Buffer.alloc(SIZE_BYTES);
      size.writeUIntBE(entry.size, 0, SIZE_BYTES);
      return ["C", Buffer.from(entry.hash, "hex"), size, entry.data];
    }
    case "ops":
    case "drafts":
      return [entry.kind === "ops" ? "L" : "D", Buffer.from(JSON.stringify(entry.ops.map(({ text }) => text)))];
  }
}

/** An archive's entries. Each object that is not a list has been held to its hash. */
export async function* readEntries(path: string, work: Work): AsyncGenerator<Entry> {
  const fail = (cause: unknown): never => {
    throw damagedArchive(path, "a part of it cannot be read, or does not match its hash", cause);
  };
  for await (const { kind, data } of readRecords(path, work)) {
    if (kind === "M") continue;
    const options = { maxOutputLength: MAX_RECORD, chunkSize: BLOCK / 4 };
    const block = await promisify(brotliDecompress)(data, options).catch(fail);
    for (let at = 0; at < block.length; await work.advance(0)) {
      let entry: Entry;
      try {
        const end = at + HEAD_BYTES + block.readUInt32BE(at + 1);
        entry = entryOf(block.toString("latin1", at, at + 1), block.subarray(at + HEAD_BYTES, end));
        at = end;
      } catch (cause) {
        return fail(cause);
      }
      yield entry;
    }
  }
}

/** Reads a whole archive against its checksum, and gives its manifest. */
export async function readManifest(path: string, work: Work): Promise<Manifest> {
  let last: ArchiveRecord | undefined;
  for await (const record of readRecords(path, work)) last = record;
  try {
    return read(manifestSchema, last?.kind === "M" ? last.data.toString() : "");
  } catch (cause) {
    throw damagedArchive(path, "it does not say which session it holds", cause);
  }
}

/** Its bytes are copies, since a slice would keep the whole block in memory. */
function entryOf(kind: string, data: Buffer): Entry {
  if (kind === "L" || kind === "D") {
    const texts = read(z.array(z.string()), data.toString());
    return { kind: kind === "L" ? "ops" : "drafts", ops: texts.map(opOf) };
  }
  const [hash, rest] = [data.toString("hex", 0, HASH_BYTES), Buffer.from(data.subarray(HASH_BYTES))];
  if (kind === "C")
    return { kind: "list", hash, size: rest.readUIntBE(0, SIZE_BYTES), data: rest.subarray(SIZE_BYTES) };
  if (kind !== "O" || rest.length > MAX_WHOLE_OBJECT || hashOf(rest) !== hash)
    throw new RangeError(`bad entry ${kind}`);
  return { kind: "object", hash, content: rest };
}

function read<T>(schema: z.ZodType<T>, json: string): T {
  const parsed = parseToFirstFault(schema, parseBounded(json));
  if (parsed.success) return parsed.data;
  throw parsed.error;
}

function opOf(text: string): Op {
  const op = parseOp(text);
  if ("malformed" in op) throw new RangeError(op.malformed);
  return op;
}

/** A hash of points, in order: equal if the same ops gave the same trees. */
export class PointsDigest {
  count = 0;
  readonly #sum = createHash("sha256");

  add({ id, tree }: Point): void {
    this.#sum.update(id + tree);
    this.count++;
  }

  end(): Hash {
    return this.#sum.digest("hex");
  }
}
