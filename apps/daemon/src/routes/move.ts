import * as api from "@respool/client/api";
import { materialize, revert, rewind, undoOrRedo } from "@respool/engine";
import type { Router } from "../router.ts";

export function moveRoutes(router: Router): void {
  router.addToSession(
    {
      name: "rewind",
      method: "POST",
      path: "rewind",
      access: "move",
      summary: "Move chat and files to a point together",
      input: api.rewindBody,
      reply: api.rewindReply,
    },
    (scope, { call, input }) => rewind(scope, call, input),
  );
  router.addToSession(
    {
      name: "revert",
      method: "POST",
      path: "revert",
      access: "move",
      summary: "Take back just some file changes, and keep later ones",
      input: api.revertBody,
      reply: api.revertReply,
    },
    (scope, { call, input }) => revert(scope, call, input),
  );
  for (const [step, summary] of [
    ["undo", "Invert this author's latest rewind"],
    ["redo", "Invert this author's latest undo"],
  ] as const) {
    router.addToSession(
      { name: step, method: "POST", path: step, access: "move", summary, input: api.undoBody, reply: api.undoReply },
      (scope, { call, input }) => undoOrRedo(scope, call, step, input),
    );
  }
  router.addToSession(
    {
      name: "materialize",
      method: "POST",
      path: "materialize",
      access: "read",
      summary: "Write a point into a new or empty folder",
      input: api.materializeBody,
      reply: api.materializeReply,
    },
    (scope, { call, input }) => materialize(scope, call, input),
  );
}
