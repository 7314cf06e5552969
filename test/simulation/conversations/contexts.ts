import assert from "node:assert/strict";
import { context, type Scope } from "@respool/engine";
import { faultsOf, MODEL_FORMATS } from "../../support/validator/index.ts";

/** Every provider would accept the conversation at the scope's head. */
export function checkContexts(scope: Scope, request: { as?: string; last?: number }): void {
  for (const format of MODEL_FORMATS)
    assert.deepEqual(faultsOf(format, context(scope, { ...request, format })), [], `${format} would refuse a context`);
}
