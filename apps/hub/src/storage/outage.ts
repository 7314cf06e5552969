import { RespoolError } from "@respool/model";
import { reasonOf } from "@respool/sync/relay";

export type Part = "database" | "object store";

/** One of a hub's stores has failed. Callers are told which, and only the log says why, since that may name hosts. */
export class Outage extends RespoolError {
  readonly reason: string;
  /** The store answered, and refused this hub's settings. Waiting will not mend that. */
  readonly isRefusal: boolean;

  constructor(part: Part, cause: unknown, isRefusal = false) {
    super("HUB_UNAVAILABLE", `The hub's ${part} is unavailable.`, "Nothing is lost. It recovers by itself; try again.");
    this.reason = reasonOf(cause);
    this.isRefusal = isRefusal;
  }
}
