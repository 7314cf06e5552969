import { expect } from "vitest";
import { type Checkout, opIds } from "../sync/machines.ts";

/** Syncs each in turn, and expects the same ops and the same point everywhere, whatever each could write. */
export async function agree(...checkouts: Checkout[]) {
  for (const { session } of [...checkouts, ...checkouts]) await session.sync();
  const states = checkouts.map(async ({ session }) => {
    const { head, changed, conflicts, warnings } = await session.status();
    const waiting = warnings.filter((warning) => /wait|not in this folder/.test(warning));
    return { head, changed, conflicts: conflicts.map(({ path }) => path), waiting, ops: await opIds(session) };
  });
  const [first, ...others] = await Promise.all(states);
  for (const other of others) expect(other).toEqual(first);
  expect(first).toMatchObject({ changed: [], waiting: [] });
}
