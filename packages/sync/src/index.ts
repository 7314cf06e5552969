export type { ReplicaName } from "./frames.ts";
export { hangUp } from "./hang-up.ts";
export type { HubInvite } from "./hub/hub-api.ts";
export { HubClient } from "./hub/hub-client.ts";
export {
  addInvite,
  fetchInvitation,
  INVITE_REFUSED,
  type Invitation,
  invitationSchema,
  inviteOf,
  inviteUrls,
  nameIn,
} from "./invites.ts";
export { MAX_FRAME } from "./limits.ts";
export { hold, listHoldings, objectsOfOps } from "./objects/needs.ts";
export type { PeerStatus } from "./peer-status.ts";
export { reasonOf } from "./reason.ts";
export { Replica } from "./replica.ts";
export { optimiseOnlyHotWasm } from "./wasm-tiering.ts";
