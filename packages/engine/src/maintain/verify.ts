import type { Work } from "@respool/store";
import type { Engine } from "../engine.ts";
import { inStorageTurn } from "../storage/turn.ts";
import type { Verified, VerifyRequest } from "./verify/problems.ts";

/** Checks every hash and cache. Unless it is asked to rebuild or repair, it changes nothing. */
export async function verify(engine: Engine, work: Work, request: VerifyRequest): Promise<Verified> {
  const { checkAndRepair } = await import("./repair/repair.ts");
  return inStorageTurn(engine, () => {
    // No gc runs in this turn, so there is no need to note every object that is looked at.
    engine.store.objects.uses.end(work);
    return checkAndRepair(engine, work, request);
  });
}
