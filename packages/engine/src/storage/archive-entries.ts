import { createHash } from "node:crypto";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { type Hash, hashSchema, nameSchema, type Op, type Point, parseOp } from "@respool/model";
import { CHUNKED, checked, type Encoded, MAX_WHOLE_OBJECT, type Work } from "@respool/store";
import { z } from "zod";
import { type ArchiveRecord, damagedArchive, MAX_RECORD, readRecords } from "./archive-file.ts";

const HASH_BYTES = 32;
const SIZE_BYTES = 6;
/** An object's hash, its encoding and its size come before its data. */
const DATA_AT = HASH_BYTES + 1 + SIZE_BYTES;

const manifestSchema = z.object({
  session: z.string().regex(/^[0-9a-f]{20}$/),
  /** The branch that a new checkout takes. */
  branch: nameSchema,
  protected: z.array(nameSchema),
  /** How many ops there are, and a hash of the points that they must give. */
  ops: z.int().positive(),
  points: hashSchema,
});

export type Manifest = z.infer<typeof manifestSchema>;

/** What an archive holds. Objects come before the ops that need them, and the manifest is last. */
export type Entry =
  | { kind: "object"; hash: Hash; encoded: Encoded }
  | { kind: "ops" | "drafts"; ops: Op[] }
  | { kind: "manifest"; manifest: Manifest };

export function recordOf(entry: Entry): ArchiveRecord {
  switch (entry.kind) {
    case "object": {
      const { encoding, size, data } = entry.encoded;
      const head = Buffer.alloc(DATA_AT);
      head.write(entry.hash, "hex");
      head.writeUIntBE(size, head.writeUInt8(encoding, HASH_BYTES), SIZE_BYTES);
      return { kind: "O", data: Buffer.concat([head, data]) };
    }
    case "ops":
    case "drafts": {
      const texts = JSON.stringify(entry.ops.map(({ text }) => text));
      const data = brotliCompressSync(texts, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });
      return { kind: entry.kind === "ops" ? "L" : "D", data };
    }
    case "manifest":
      return { kind: "M", data: Buffer.from(JSON.stringify(entry.manifest)) };
  }
}

/** An archive's entries. Each object that is not chunked has been held to its hash. */
export async function* readEntries(path: string, work: Work): AsyncGenerator<Entry> {
  for await (const record of readRecords(path, work)) {
    let entry: Entry;
    try {
      entry = entryOf(record);
    } catch (cause) {
      throw damagedArchive(path, record.kind === "O" ? "an object does not match its hash" : UNREADABLE, cause);
    }
    yield entry;
  }
}

const UNREADABLE = "a record cannot be read";

/** Reads a whole archive against its checksum, and gives its manifest. */
export async function readManifest(path: string, work: Work): Promise<Manifest> {
  let last: ArchiveRecord | undefined;
  for await (const record of readRecords(path, work)) last = record;
  try {
    return manifestSchema.parse(JSON.parse(last?.kind === "M" ? last.data.toString() : ""));
  } catch (cause) {
    throw damagedArchive(path, "it does not say which session it holds", cause);
  }
}

function entryOf({ kind, data }: ArchiveRecord): Entry {
  if (kind === "M") return { kind: "manifest", manifest: manifestSchema.parse(JSON.parse(data.toString())) };
  if (kind === "L" || kind === "D") {
    const json: unknown = JSON.parse(brotliDecompressSync(data, { maxOutputLength: MAX_RECORD }).toString());
    return { kind: kind === "L" ? "ops" : "drafts", ops: z.array(z.string()).parse(json).map(opOf) };
  }
  if (kind !== "O") throw new RangeError(`unknown record ${kind}`);
  const hash = data.toString("hex", 0, HASH_BYTES);
  const size = data.readUIntBE(HASH_BYTES + 1, SIZE_BYTES);
  // A copy, since a slice would keep the whole block that was read.
  const encoded = { encoding: data.readUInt8(HASH_BYTES), size, data: Buffer.from(data.subarray(DATA_AT)) };
  if (encoded.encoding !== CHUNKED) {
    if (size > MAX_WHOLE_OBJECT) throw new RangeError("too large to be whole");
    checked(hash, encoded);
  }
  return { kind: "object", hash, encoded };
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
