import type { OpSummary } from "@respool/client";
import type { Invocation } from "../invocation.ts";

/** The action behind an undo or a redo that inverts `id`, however often it has been undone and redone. */
export async function originalAction(cli: Invocation, id: string): Promise<OpSummary> {
  const op = await cli.withSession((session, options) => session.show(id, options));
  return op.inverts ? originalAction(cli, op.inverts) : op;
}
