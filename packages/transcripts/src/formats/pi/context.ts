import type { OpId } from "@respool/model";
import { clean } from "../../context/clean.ts";
import type { NeutralMessage } from "../../context/format-context.ts";
import { pairUp } from "../../context/pair-up.ts";
import { bodiesOf } from "./write.ts";

/** Messages as a running Pi holds them, by op, for the author `as`. Other authors' become attributed user text. */
export function piMessagesByOp(messages: readonly NeutralMessage[], as: string): Map<OpId, object[]> {
  const given = messages.map((message) => ({
    ...message,
    summary: message.summary ?? false,
    time: 0,
    unchanged: false,
  }));
  const byOp = new Map<OpId, object[]>();
  const names = new Map<string, string>();
  for (const message of clean(pairUp(given, { as, leaveOpen: true }))) {
    const bodies = bodiesOf(message, names).map((body) => ({ ...body, timestamp: 0 }));
    byOp.set(message.op, [...(byOp.get(message.op) ?? []), ...bodies]);
  }
  return byOp;
}
