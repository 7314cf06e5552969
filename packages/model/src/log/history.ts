import type { Cells, Chat } from "../chat/conversation.ts";
import type { Position, PositionId } from "../chat/positions.ts";
import { REPAIR_HINT, RespoolError } from "../errors.ts";
import type { Trees } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import type { Header, OpId, Reading } from "./op.ts";

/** The conversation and the tree at an op, with the op's place in the graph. All of it is derived. */
export interface Point extends Header {
  id: OpId;
  kind: string;
  /** One more than that of any op that it names, so an op always outranks its ancestors and its sources. */
  generation: number;
  tree: Hash;
  chat: Chat;
  /** The greatest position among this op and its ancestors, removed or not. The next message follows it. */
  lastPosition: PositionId;
  /** Why the op is invalid, and so has no effect. */
  problem: string | null;
}

export type State = Pick<Point, "tree" | "chat" | "lastPosition">;

/** The points of one session, as the fold reads and extends them. */
export interface History extends Cells {
  readonly trees: Trees;
  findPoint(id: OpId): Point | undefined;
  /** The point of an op that is known to have arrived. */
  point(id: OpId): Point;
  /** The checked body of an op that has arrived. */
  reading(id: OpId): Reading;
  addPosition(position: Position): void;
}

/** How an invalid op reads. */
export const NO_EFFECT: Reading = { kind: "unknown", body: {} };

/** Unwraps a look-up that the fold's own rules guarantee. */
export function present<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new RespoolError("STORE_DAMAGED", `The history lacks ${what}.`, REPAIR_HINT);
  return value;
}
