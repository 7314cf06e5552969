import { Readable } from "node:stream";
import { hashSchema, RespoolError } from "@respool/model";
import { INVITE_PATH, inert, OBJECT_PATH, useSyncRoute } from "@respool/server";
import { type Invitation, sessionIdSchema } from "@respool/sync/relay";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { requireInvite } from "../access.ts";
import type { Hub } from "../hub.ts";
import { contentAt } from "../relay/download.ts";
import { HUB_NAME } from "../relay/room.ts";

const objectParams = z.object({ id: sessionIdSchema, hash: hashSchema });

/** The routes of an invite's token. They are those of a daemon, so `join` and stock clients take a hub for one. */
export async function guestRoutes(app: FastifyInstance, { store, rooms, readiness }: Hub): Promise<void> {
  await useSyncRoute(app, async (request) => {
    const invite = requireInvite(request);
    rooms.requireRoomFor(invite);
    return (socket) => (readiness.isDraining ? socket.terminate() : rooms.accept(socket, invite, request.ip));
  });

  app.get(INVITE_PATH, async (request): Promise<Invitation> => {
    const { session, readOnly } = requireInvite(request);
    const { root } = await store.sessions.get(session);
    return {
      session,
      document: `automerge:${root}`,
      readOnly,
      replica: { id: store.id, name: HUB_NAME, instance: store.id },
    };
  });

  app.get(OBJECT_PATH, { schema: { params: objectParams } }, async ({ params }, reply) => {
    const { id, hash } = params as z.infer<typeof objectParams>;
    const place = (await store.objects.find(id, [hash])).get(hash);
    if (!place)
      throw new RespoolError("NOT_FOUND", `The session has no object ${hash}.`, "Its ops name those that it has.");
    // The first piece is read before the status is sent, so that most failures get a proper reply.
    const pieces = contentAt(store.objects, id, place);
    const first = await pieces.next();
    async function* all(): AsyncGenerator<Buffer> {
      if (!first.done) yield first.value;
      yield* pieces;
    }
    inert(reply, "application/octet-stream").header("content-length", place.size);
    return Readable.from(all(), { objectMode: false });
  });
}
