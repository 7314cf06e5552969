import { LIMITS } from "@respool/model";

export const MAX_FRAME: number = LIMITS.frame;
/** How many of a peer's asks may wait for their answers. Each `sync` there asks once. */
export const MOST_ASKS = 64;

// Of the transfer of objects.
/** Small enough that encoding, decoding or committing one reply holds up no other session. */
export const REPLY_BYTES = 256 * 1024;
export const ASKED_AT_ONCE = 128;
/** How many requests are out together, so that neither side waits for the other or for the network. */
export const LANES = 8;
