import type { OpId } from "@respool/model";
import type { Replica } from "./replica.ts";

/** An op that `undo` or `redo` may invert, with what it did to the conversation. */
export interface Invertible {
  op: OpId;
  added: OpId[];
  removed: OpId[];
}

/** A replica, and what its author remembers. */
export interface Author {
  replica: Replica;
  /** The points that they have stood at, which they may rewind to. */
  visited: OpId[];
  undo: Invertible[];
  redo: Invertible[];
  /** Their last message, unless ops have arrived since. */
  lastMessage?: OpId;
}
