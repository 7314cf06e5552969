import { Readable } from "node:stream";
import * as api from "@respool/client/api";
import { type Bytes, context, diff, file, folder, heldObject, log, object, show, tree } from "@respool/engine";
import { inert } from "@respool/server";
import type { FastifyReply } from "fastify";
import { inviteFor } from "../access.ts";
import type { Router } from "../router.ts";

const BYTES = "application/octet-stream";
const reading = { method: "GET", access: "read" } as const;

export function readRoutes(router: Router): void {
  router.addToSession(
    {
      ...reading,
      name: "log",
      path: "ops",
      summary: "List ops, newest first",
      input: api.opsQuery,
      reply: api.opsReply,
    },
    (scope, { call, input }) => log(scope, call, input),
  );
  router.addToSession(
    {
      ...reading,
      name: "show",
      path: "ops/:ref",
      summary: "One op in full",
      input: api.showQuery,
      reply: api.showReply,
    },
    (scope, { input, params }) => show(scope, params.ref ?? "", input.secrets),
  );
  router.addToSession(
    {
      ...reading,
      name: "diff",
      path: "diff",
      summary: "A diff that `git apply` accepts",
      input: api.diffQuery,
      reply: api.diffReply,
    },
    (scope, { call, input }) => diff(scope, call, input),
  );
  router.addToSession(
    {
      ...reading,
      name: "context",
      path: "context",
      summary: "The conversation at a point",
      input: api.contextQuery,
      reply: api.contextReply,
    },
    (scope, { input }) => context(scope, input),
  );
  router.addToSession(
    {
      ...reading,
      name: "tree",
      path: "tree",
      summary: "The entries at a point",
      input: api.treeQuery,
      reply: api.treeReply,
    },
    (scope, { input }) => tree(scope, input),
  );
  router.addToSession(
    {
      ...reading,
      name: "folder",
      path: "folder",
      summary: "A folder's children at a point, folders first, or the one entry if the path is no folder",
      input: api.folderQuery,
      reply: api.folderReply,
    },
    (scope, { input }) => folder(scope, input),
  );
  router.addToSession(
    {
      ...reading,
      name: "file",
      path: "files/*",
      summary: "One file's bytes at a point",
      input: api.atQuery,
      reply: BYTES,
    },
    (scope, { input, params, reply }) => stream(reply, file(scope, params["*"] ?? "", input.at)),
  );
  router.addToSession(
    { ...reading, name: "object", path: "objects/:hash", summary: "An object's bytes", reply: BYTES },
    async (scope, { params, request, reply }) =>
      stream(reply, await (inviteFor(request) ? heldObject : object)(scope, params.hash ?? "")),
  );
}

function stream(reply: FastifyReply, { size, pieces }: Bytes): Readable {
  inert(reply, BYTES).header("content-length", size);
  return Readable.from(pieces, { objectMode: false });
}
