import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import * as Automerge from "@automerge/automerge";
import { cbor } from "@automerge/automerge-repo";
import { hashOf, LIMITS, parseBounded, parseOp, readOp, requireAffordable, resolveRef } from "@respool/model";
import { CHUNKED, checked, mostPartsOf, Work } from "@respool/store";
import { expect, test } from "vitest";
import { RuleFile } from "../../packages/checkout/src/capture/rule-file.ts";
import { withImagesApart } from "../../packages/engine/src/images-apart.ts";
import { headOf, readRecords } from "../../packages/engine/src/storage/archive-file.ts";
import { addsUp } from "../../packages/engine/src/storage/chunk-lists.ts";
import { faultOfTree } from "../../packages/model/src/files/tree-limits.ts";
import { Throttle } from "../../packages/server/src/throttle.ts";
import { Group } from "../../packages/store/src/packs/group.ts";
import { decodeFrame } from "../../packages/sync/src/frames.ts";
import { Weight } from "../../packages/sync/src/weight.ts";
import { Splitter } from "../../packages/transcripts/src/read/splitter.ts";
import { tempDir } from "../support/files.ts";
import { MemoryLog } from "../support/memory-log.ts";
import { Random } from "../support/random.ts";
import { openStore } from "../support/store.ts";
import { deflatedDocument, nested, repeatedChange, repeatingTree, syncMessage } from "./crafted.ts";

test("the table in docs/security.md has every limit, at its value", () => {
  const page = readFileSync(new URL("../../docs/security.md", import.meta.url), "utf8");
  const units: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
  const rows = [...page.matchAll(/^\| `(\w+)` +\| ([\d,]+)(?: ([KMG]iB))? /gm)];
  const stated = rows.map(([, name, digits = "", unit = ""]) => [
    name,
    Number(digits.replaceAll(",", "")) * (units[unit] ?? 1),
  ]);
  expect(stated).toEqual(Object.entries(LIMITS));
});

test("JSON may nest to the limit, and text of any length is judged alike", () => {
  for (const padding of ["", " ".repeat(2 ** 20)]) {
    expect(parseBounded(nested(LIMITS.nesting) + padding)).toBeInstanceOf(Array);
    expect(() => parseBounded(nested(LIMITS.nesting + 1) + padding)).toThrow("nests over 256");
    const strings = ["[".repeat(999), `\\"${"{".repeat(999)}`, "\\", "[".repeat(999)];
    expect(parseBounded(JSON.stringify(strings) + padding)).toEqual(strings);
  }
});

test("JSON may hold as many values as the limit", () => {
  const list = (values: number) => `[${"0,".repeat(values - 2)}0]`;
  requireAffordable(list(LIMITS.jsonValues));
  expect(() => parseBounded(list(LIMITS.jsonValues + 1))).toThrow("holds over 10000000 values");
});

test("an op may have as many parents, and names and paths as long, as the limits", () => {
  const envelope = (more: object) => parseOp(JSON.stringify({ v: 1, kind: "k", parents: [], branch: "b", ...more }));
  const log = new MemoryLog();
  for (const over of [0, 1]) {
    const parents = Array.from({ length: LIMITS.parents + over }, (_, at) => hashOf(`${at}`));
    expect("malformed" in envelope({ parents })).toBe(over === 1);
    expect("malformed" in envelope({ branch: "b".repeat(LIMITS.name + over) })).toBe(over === 1);
    const deepest = `${"d/".repeat(LIMITS.path / 2 - 1)}${"f".repeat(2 + over)}`;
    const changes = [{ path: deepest, before: null, after: log.file("") }];
    const { problem, tree } = log.addText({ kind: "file.patched", parents: [log.root], body: { changes } });
    expect(problem).toEqual(over ? expect.stringContaining("unsafe path") : null);
    expect([[...log.trees.entries(tree)].length, faultOfTree(log.trees, tree)]).toEqual([1 - over, undefined]);
  }
  const names = { head: () => log.root, branch: () => log.root, label: () => undefined, withPrefix: () => [] };
  expect(resolveRef(log.history, names, "b".repeat(LIMITS.ref))).toBe(log.root);
  expect(() => resolveRef(log.history, names, "~".repeat(LIMITS.ref + 1))).toThrow("at most 1000");
});

test("of a list of bad items, only the first is looked at", () => {
  let looks = 0;
  const item = (fields: object) =>
    new Proxy(fields, {
      get(target, key) {
        if (key === "message") looks++;
        return Reflect.get(target, key);
      },
    });
  const log = new MemoryLog();
  const op = parseOp(JSON.stringify({ v: 1, kind: "later.kind", parents: [], branch: "b" }));
  if ("malformed" in op) throw new Error(op.malformed);
  const lookedAt = (message: string) => {
    looks = 0;
    return [readOp(log.objects, { ...op, body: { removed: Array(1000).fill(item({ message })) } }), looks] as const;
  };
  const [[bad, few], [, all]] = [lookedAt("no hash"), lookedAt(log.root)];
  expect(bad).toEqual({ invalid: expect.stringContaining("removed.0.message") });
  expect(all - few).toBeGreaterThanOrEqual(999);
});

test("a frame may nest and hold values to the limits, and has no tags", () => {
  const frame = (more: unknown) => cbor.encode({ type: "leave", more });
  expect(decodeFrame(frame(JSON.parse(nested(LIMITS.nesting - 1))))).toEqual({ type: "leave" });
  expect(() => decodeFrame(frame(JSON.parse(nested(LIMITS.nesting))))).toThrow("nests over 256");
  expect(decodeFrame(frame(Array(LIMITS.frameValues - 5).fill(0)))).toEqual({ type: "leave" });
  expect(() => decodeFrame(frame(Array(LIMITS.frameValues - 4).fill(0)))).toThrow("holds over 300000 values");
  for (const tagged of [/(a+)+$/, 2n ** 80n, new Set([1])])
    expect(() => decodeFrame(frame(tagged))).toThrow("plain values");
});

test("a frame may leave the lengths of its lists and maps open, within the same limits", () => {
  const frame = (more: string) =>
    Buffer.concat([Buffer.of(0xbf), ...["type", "leave", "more"].map(cbor.encode), Buffer.from(`${more}ff`, "hex")]);
  expect(decodeFrame(frame("9f00bfff8100ff"))).toEqual({ type: "leave" });
  for (const broken of ["9f00", "00ff", "9f81ffff", ""]) expect(() => decodeFrame(frame(broken))).toThrow("not CBOR");
  expect(() => decodeFrame(frame("9f".repeat(LIMITS.nesting)))).toThrow("nests over 256");
  expect(() => decodeFrame(frame(`9f${"00".repeat(LIMITS.frameValues)}ff`))).toThrow("holds over 300000 values");
});

test("Automerge's own changes, documents and bundles weigh what they hold", () => {
  let document = Automerge.from({ ops: [] as unknown[] });
  for (let at = 0; at < 20; at++)
    document = Automerge.change(document, ({ ops }) =>
      ops.push(new Automerge.ImmutableString("x".repeat(5000)), "text", -at),
    );
  const { numOps } = Automerge.stats(document);
  const changes = Automerge.getAllChanges(document);
  const bundle = Automerge.saveBundle(
    document,
    changes.map((change) => Automerge.decodeChange(change).hash),
  );
  for (const saved of [Automerge.save(document), Buffer.concat(changes), bundle]) {
    const { rows, bytes } = new Weight().addChunks(saved);
    expect([rows >= numOps, rows < 2 * numOps, bytes > 100_000, bytes < 210_000], `${rows} ${bytes}`).not.toContain(
      false,
    );
  }
  expect(Automerge.decodeChange(repeatedChange(100, { padding: 5 })).ops).toHaveLength(100);
});

test("Automerge's bytes may stand for as many operations, and inflate as far, as the limits", () => {
  const weigh = (bytes: Uint8Array) => () => new Weight().addChunks(bytes);
  expect(weigh(repeatedChange(LIMITS.changeRows))).not.toThrow();
  for (const count of [LIMITS.changeRows + 1, 2 ** 25]) expect(weigh(repeatedChange(count))).toThrow("operations");
  expect(weigh(repeatedChange(1, { padding: LIMITS.inflatedChanges - 100 }))).not.toThrow();
  expect(weigh(repeatedChange(1, { padding: LIMITS.inflatedChanges }))).toThrow("inflates to over 60 MiB");
  expect(weigh(repeatedChange(100_000, { key: "k".repeat(1000) }))).toThrow("inflates");
  expect(weigh(deflatedDocument(LIMITS.inflatedChanges))).toThrow("inflates");
  expect(() => new Weight().addMessage(syncMessage([], [1, 10, 2 ** 31]))).toThrow("Bloom filter");
});

test("a tree from elsewhere may repeat its folders only so far", () => {
  const fault = (widths: number[]) => {
    const { trees, tree } = repeatingTree(widths);
    return faultOfTree(trees, tree);
  };
  expect(fault([10, 10, 10, 10, 10, 10])).toBeUndefined();
  expect(fault([11, 10, 10, 10, 10, 10])).toContain("repeats folders");
  expect(fault(Array(30).fill(48))).toContain("repeats folders");
  expect(fault(Array(LIMITS.path / 2 + 1).fill(1))).toContain("path of over");
  expect(fault(Array(20_000).fill(1))).toContain("nest too deep");

  const { trees, tree } = repeatingTree([40]);
  const shards = Array(16).fill({ type: "tree", hash: tree, count: 40, conflicts: 0 });
  expect(faultOfTree(trees, trees.put({ shards }))).toContain("malformed");
  const log = new MemoryLog();
  const wide = log.write(
    log.root,
    Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`${at % 2}/${at}`, ""])),
  );
  expect(faultOfTree(log.trees, log.history.point(wide).tree)).toBeUndefined();
});

test("compressed content never yields more than it states, or than its limit", () => {
  const squeezed = (size: number) =>
    brotliCompressSync(Buffer.alloc(size), { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
  expect(new Group(squeezed(LIMITS.group)).bytes).toBe(LIMITS.group);
  expect(() => new Group(squeezed(LIMITS.group + 1))).toThrow("larger than");
  const hash = hashOf(Buffer.alloc(10));
  expect(checked(hash, { encoding: 4, size: 10, data: squeezed(10) })).toHaveLength(10);
  expect(() => checked(hash, { encoding: 4, size: 10, data: squeezed(2 ** 24) })).toThrow("does not match");
  expect(() => checked(hash, { encoding: 1, size: 10, data: Buffer.from("ffffff7f00", "hex") })).toThrow(
    "does not match",
  );
});

test("a list of chunks may not be padded, and our own most finely cut object is within the limit", async () => {
  const { objects } = openStore();
  const [one, empty] = [objects.put(Buffer.from("1")), objects.put(Buffer.alloc(0))];
  const padded = (parts: number) => {
    const page = objects.put(Buffer.from(one + empty.repeat(parts - 2), "hex"));
    return addsUp(objects, one, { size: 1, data: Buffer.from(page, "hex") }, new Work());
  };
  expect([await padded(16), await padded(17)]).toEqual([true, false]);

  const random = new Random(1);
  const body = Buffer.from(Array.from({ length: 200 }, () => random.noise(12 * 1024).toString("base64")).join(","));
  expect(2 * [...objects.parts(withImagesApart(objects).put(body))].length).toBeLessThan(mostPartsOf(body.length));
});

test("a body over the limit makes its op invalid, and is never put together", () => {
  const { objects } = openStore();
  const hash = hashOf("never read");
  objects.stage(hash, { encoding: CHUNKED, size: LIMITS.opBody + 1, data: Buffer.alloc(32) });
  const op = parseOp(JSON.stringify({ v: 1, kind: "k", parents: [], branch: "b", body: { object: hash } }));
  expect("id" in op && readOp(objects, op)).toEqual({ invalid: expect.stringContaining("over 256 MiB") });
});

test("an ignore rule that is too long, or has too many `**`, is passed over and the others hold", () => {
  const verdicts = (rule: string, name: string, depth = 0) => {
    let [rules] = RuleFile.parse(`${rule}\nother`);
    for (let left = depth; left > 0; left--) rules = rules?.enter("a");
    return [rules?.verdict(name, false), rules?.verdict("other", false)];
  };
  for (const over of [0, 1]) {
    const [long, expected] = ["n".repeat(LIMITS.ruleBytes + over), [over ? undefined : true, true]];
    expect(verdicts(long, long)).toEqual(expected);
    expect(verdicts(`${"**/a/".repeat(LIMITS.ruleGlobstars + over)}f`, "f", 8)).toEqual(expected);
  }
});

test("a transcript's record may be as long as the limit, and an archive's no longer", async () => {
  const feed = (length: number) => {
    const splitter = new Splitter();
    return [...splitter.write(`{"a":"${"x".repeat(length - 6)}`)];
  };
  expect(feed(LIMITS.transcriptRecord)).toEqual([]);
  expect(() => feed(LIMITS.transcriptRecord + 1)).toThrow("over 128 MiB");
  const file = join(tempDir(), "archive");
  const first = (length: number) => {
    writeFileSync(file, Buffer.concat([Buffer.from("respool archive 1\n"), headOf("B", length)]));
    return readRecords(file, new Work()).next();
  };
  await expect(first(LIMITS.archiveRecord)).rejects.toThrow("cut short");
  await expect(first(LIMITS.archiveRecord + 1)).rejects.toThrow("impossible length");
});

test("each key has its own rate", () => {
  const throttle = new Throttle();
  const allowed = (key: string, now: number) =>
    Array.from({ length: 5000 }, () => throttle.allows(key, now)).filter(Boolean).length;
  const { refusalsAtOnce, refusalsPerSecond } = LIMITS;
  expect([allowed("a", 0), allowed("a", 1000), allowed("b", 1000), allowed("a", 1e9)]).toEqual([
    refusalsAtOnce,
    refusalsPerSecond,
    refusalsAtOnce,
    refusalsAtOnce,
  ]);
});
