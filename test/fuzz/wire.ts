import assert from "node:assert/strict";
import * as Automerge from "@automerge/automerge";
import { cbor } from "@automerge/automerge-repo";
import { hashOf } from "@respool/model";
import { decodeFrame, encodeFrame, type Frame } from "../../packages/sync/src/frames.ts";
import { OpenDocuments } from "../../packages/sync/src/open-documents.ts";
import { Weight } from "../../packages/sync/src/weight.ts";
import { CHANGE, chunk, syncMessage } from "../input/crafted.ts";
import type { Random } from "../support/random.ts";
import { mutateBytes, mutateJson } from "./mutate.ts";
import { holds, type Target } from "./target.ts";

const [HASH, DOCUMENT] = [hashOf(""), "2j9knpCseyhnK8izDmLpGP5WMdZQ"];

/** A change whose entries a daemon reads as ops, in whichever document it arrives. */
export function changeOf(texts: string[], actor: string): Uint8Array {
  const entries = texts.map((text) => new Automerge.ImmutableString(text));
  const document = Automerge.change(Automerge.init<Record<string, unknown>>({ actor }), { time: 0 }, (root) => {
    root[actor] = entries;
  });
  const change = Automerge.getLastLocalChange(document) ?? new Uint8Array();
  Automerge.free(document);
  return change;
}

function contentOf(sound: Uint8Array): Uint8Array {
  return sound.subarray(sound.findIndex((byte, at) => at > 8 && byte < 128) + 1);
}

/** A change or a saved document, damaged, under a checksum that fits. */
function someChunk(random: Random): Buffer {
  const change = changeOf(["one", "two", "x".repeat(random.int(400))], "aa");
  const document = Automerge.load(change);
  const sound = random.pick([change, Automerge.save(document)]);
  Automerge.free(document);
  return chunk(sound[8] ?? CHANGE, mutateBytes(random, contentOf(sound)));
}

/** A frame of any type, with its fields, its bytes or the Automerge data in it damaged. */
export function someFrame(random: Random, documentId = DOCUMENT): Uint8Array {
  const respool = { id: "eve", name: "eve", version: 1 };
  const message = syncMessage([someChunk(random)], [1, 10, 7]);
  const frame = random.pick<Frame>([
    { type: "join", senderId: "eve", peerMetadata: { respool }, supportedProtocolVersions: ["1"] },
    { type: "respool.documents", documents: [[documentId, HASH]] },
    { type: "respool.fetch", documentId },
    { type: "respool.saved", documentId, data: someChunk(random) },
    { type: "respool.holds", heads: [HASH] },
    { type: "respool.ask", id: 1, heads: [HASH] },
    { type: "respool.want", id: 1, hashes: [HASH, HASH] },
    { type: "respool.objects", id: 1, objects: [null, { encoding: 1, size: 1, data: Buffer.of(1) }] },
    ...Array(4).fill({ type: "sync", documentId, data: message }),
  ]);
  if (frame.type === "sync" && random.chance(60)) return encodeFrame(frame, "eve");
  return random.chance(60) ? cbor.encode(mutateJson(random, frame)) : mutateBytes(random, encodeFrame(frame, "eve"));
}

/** Bytes are refused with a reason for `status`, or give a frame that can be sent on. */
export const frames: Target = {
  round: 50,
  start: () => (random, show) => {
    const bytes = someFrame(random);
    show(bytes);
    let frame: Frame | undefined;
    try {
      frame = decodeFrame(bytes);
    } catch (error) {
      assert.match((error as Error).message, /^it sent a/);
    }
    if (frame)
      assert.deepEqual(encodeFrame(decodeFrame(encodeFrame(frame, "eve")) as Frame, "eve"), encodeFrame(frame, "eve"));
    return frame !== undefined;
  },
};

/** A peer's change is refused, or has no more operations than were counted, and leaves a document that saves and loads. */
export const changes: Target = {
  round: 50,
  start() {
    const documents = new OpenDocuments();
    const id = documents.startRoot("first");
    const base = Automerge.change(Automerge.init<{ ops: unknown[] }>({ actor: "aa" }), { time: 0 }, (root) => {
      root.ops = ["a", "b"];
    });
    const edits: ((root: { ops: unknown[] }) => unknown)[] = [
      ({ ops }) => ops.push("text", new Automerge.ImmutableString("entry")),
      ({ ops }) => ops.splice(0, 1, new Automerge.Counter(1), 1.5),
      (root) => Automerge.mark(root, ["ops", 0], { start: 0, end: 1 }, "bold", true),
    ];
    const samples = edits.map((edit) =>
      Automerge.getLastLocalChange(Automerge.change(Automerge.clone(base, { actor: "bb" }), { time: 0 }, edit)),
    );
    return (random, show) => {
      // It starts with the count and the hash of its one dependency.
      const content = contentOf(random.pick(samples) ?? Buffer.alloc(0));
      const message = syncMessage([
        chunk(CHANGE, Buffer.concat([content.subarray(0, 33), mutateBytes(random, content.subarray(33))])),
      ]);
      show(message.toString("hex"));
      documents.open(id, Automerge.save(base), 1);
      try {
        if (!documents.receive(id, { state: undefined, readOnly: false }, message).changed) return false;
      } catch (error) {
        assert.match((error as Error).message, /^it sent a sync message/);
        return false;
      }
      const weight = new Weight();
      weight.addMessage(message);
      documents.push(id, ["ours"]);
      const { data, heads } = documents.whole(id);
      holds(documents.open(id, data, 1, heads) && documents.entries(id).ops.includes("ours"));
      const loaded = Automerge.load(data);
      holds(Automerge.stats(loaded).numOps <= Automerge.stats(base).numOps + 1 + weight.rows);
      Automerge.free(loaded);
      return true;
    };
  },
};
