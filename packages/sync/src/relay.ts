// What a hub is built from.
export { AutomergeThread } from "./automerge-thread.ts";
export { DocumentSync, type Shelf } from "./document-sync.ts";
export type { Frame, FrameOf, ReplicaName } from "./frames.ts";
export { headsIn, headsText } from "./heads.ts";
export * from "./hub/hub-api.ts";
export { documentUrlSchema, type Invitation, sessionIdSchema } from "./invites.ts";
export { ASKED_AT_ONCE, LANES, MOST_ASKS, REPLY_BYTES } from "./limits.ts";
export { Link } from "./link.ts";
export { BadObject, contentOf } from "./objects/checks.ts";
export { askInLanes } from "./objects/lanes.ts";
export { offer } from "./offer.ts";
export type { Changed, News } from "./open-documents.ts";
export { isLiveDaemon, newPeer, type Peer, requireRoomAmong } from "./peer.ts";
export { reasonOf } from "./reason.ts";
export { Resident } from "./resident.ts";
export { soundDocument } from "./sound-bytes.ts";
export { optimiseOnlyHotWasm } from "./wasm-tiering.ts";
