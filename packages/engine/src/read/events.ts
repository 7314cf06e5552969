import { once } from "node:events";
import { type OpId, RespoolError } from "@respool/model";
import type { Scope } from "../scope.ts";
import { type OpSummary, summarize } from "./summary.ts";

const BATCH = 100;

/** Every op that arrives after `after`, or from now on, until `signal` aborts or the session is removed. It reads from the store, so it has no gaps. */
export function events({ log }: Scope, after: OpId | undefined, signal: AbortSignal): AsyncGenerator<OpSummary> {
  if (after !== undefined && log.index.seqOf(after) === undefined) {
    throw new RespoolError(
      "UNKNOWN_REF",
      `Cannot resume after ${after}: this session has no such op.`,
      "Subscribe without it.",
    );
  }
  let last = after ?? log.index.last()?.id;
  return (async function* (): AsyncGenerator<OpSummary> {
    while (!signal.aborted && !log.isRemoved) {
      const batch = log.index.after((last && log.index.seqOf(last)) || 0, BATCH);
      if (batch.length === 0) await once(log, "grew", { signal }).catch(() => {});
      for (const { id } of batch) {
        yield summarize(log.history, id);
        last = id;
      }
    }
  })();
}
