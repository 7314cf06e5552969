import { decode, encode } from "@automerge/automerge-repo/helpers/cbor.js";
import { hashSchema, listOf, nameSchema, parseToFirstFault } from "@respool/model";
import { z } from "zod";
import { faultOfCbor } from "./plain-cbor.ts";

/** The version of automerge-repo's protocol, and of the frames that daemons add to it. */
export const PROTOCOL_VERSION = "1";
export const SYNC_VERSION = 1;
const MAX_WANTED = 2048;

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array, "expected bytes");
const documentId = z.string().regex(/^[1-9A-HJ-NP-Za-km-z]{16,64}$/);
const heads = listOf(hashSchema);
/** Each document's id, and its Automerge heads, sorted and joined by spaces. */
const documents = listOf(z.tuple([documentId, z.string()]));

/** How a daemon or a hub introduces itself. `id` stays the same across its restarts. */
const replicaName = z.object({ id: z.string().regex(/^\w{1,32}$/), name: nameSchema, hub: z.boolean().optional() });
const greeting = {
  senderId: z.string().min(1).max(200),
  peerMetadata: z.object({ respool: replicaName.extend({ version: z.int() }).optional() }).optional(),
};

const frameSchema = z.discriminatedUnion("type", [
  // automerge-repo's own.
  z.object({ type: z.literal("join"), ...greeting, supportedProtocolVersions: z.array(z.string()).optional() }),
  z.object({ type: z.literal("peer"), ...greeting, selectedProtocolVersion: z.string() }),
  /** A hub adds a `hint` if the cause is its own, and no fault of the peer. */
  z.object({ type: z.literal("error"), message: z.string(), hint: z.string().optional() }),
  z.object({ type: z.enum(["sync", "request"]), documentId, data: bytes }),
  z.object({ type: z.literal("doc-unavailable"), documentId }),
  z.object({ type: z.enum(["ephemeral", "leave", "remote-subscription-change", "remote-heads-changed"]) }),
  // Between daemons and hubs only.
  z.object({ type: z.literal("respool.documents"), documents }),
  z.object({ type: z.literal("respool.fetch"), documentId }),
  /** The reply to a fetch: the document as it is saved, or no bytes if it must come by the sync protocol. */
  z.object({ type: z.literal("respool.saved"), documentId, data: bytes }),
  z.object({ type: z.literal("respool.paused") }),
  z.object({ type: z.literal("respool.holds"), heads }),
  /** A hub keeps no graph of ops, so with one the two name `documents`: those that differ from their last time. */
  z.object({ type: z.literal("respool.ask"), id: z.int(), heads, documents: documents.optional() }),
  z.object({ type: z.literal("respool.answer"), id: z.int(), heads, documents: documents.optional() }),
  /** A hub has new objects. */
  z.object({ type: z.literal("respool.stocked") }),
  z.object({ type: z.literal("respool.want"), id: z.int(), hashes: listOf(hashSchema).max(MAX_WANTED) }),
  z.object({
    type: z.literal("respool.objects"),
    id: z.int(),
    /** One item for each of the first few hashes wanted; null where the peer does not hold it. */
    objects: listOf(z.object({ encoding: z.int(), size: z.int().min(0), data: bytes }).nullable()).min(1),
  }),
]);

export type Frame = z.infer<typeof frameSchema>;
export type FrameOf<Type extends Frame["type"]> = Frame & { type: Type };
export type ReplicaName = z.infer<typeof replicaName>;

export function encodeFrame(frame: Frame, senderId: string, targetId?: string): Uint8Array {
  return encode({ senderId, ...(targetId && { targetId }), ...frame });
}

/** Throws if the bytes are not a frame. A frame that only a later daemon knows is `undefined`. */
export function decodeFrame(data: Uint8Array): Frame | undefined {
  const fault = faultOfCbor(data);
  if (fault) throw new TypeError(`it sent a frame that ${fault}`);
  let value: unknown;
  try {
    value = decode(data);
  } catch {
    throw new TypeError("it sent a frame that is not CBOR");
  }
  const parsed = parseToFirstFault(frameSchema, value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const type = issue?.path.join() === "type" ? (value as { type?: unknown }).type : undefined;
  if (typeof type === "string" && type.startsWith("respool.")) return undefined;
  throw new TypeError(`it sent a malformed frame (${issue?.path.join(".") || "frame"}: ${issue?.message})`);
}
