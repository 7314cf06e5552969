import type { Folder } from "@respool/checkout";
import type { OpId } from "@respool/model";
import type { Call } from "../call.ts";
import { tryToFollow } from "../move/follow.ts";
import type { Scope } from "../scope.ts";
import { type CaptureOptions, observe, type Present } from "./capture.ts";

/** Takes in what has arrived on the branch, captures, and runs `then` in the capture's durable transaction. */
export function afterCapture<T>(
  scope: Scope,
  call: Call,
  { ifHead, ...options }: CaptureOptions & { ifHead?: OpId },
  then: (present: Present, folder: Folder | null) => T,
): Promise<T> {
  return scope.exclusive(async (folder) => {
    await tryToFollow(scope, folder, call, options);
    scope.requireHead(ifHead);
    const present = await observe(scope, folder, call, options);
    call.work.throwIfCancelled();
    return scope.engine.store.transaction(() => {
      present.record();
      return then(present, folder);
    });
  });
}
