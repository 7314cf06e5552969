import { type HubSession, inviteBody, publishBody, sessionIdSchema } from "@respool/sync/relay";
import type { FastifyInstance, HTTPMethods } from "fastify";
import { z } from "zod";
import type { Hub } from "../hub.ts";
import type { SessionRow } from "../storage/sessions.ts";

const paramsSchema = z.object({
  id: sessionIdSchema,
  invite: z
    .string()
    .regex(/^\w{1,32}$/)
    .optional(),
});
const pageQuery = z.strictObject({
  cursor: sessionIdSchema.optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
const quotaBody = z.strictObject({ quota: z.int().min(0).nullable() });

type Params = z.infer<typeof paramsSchema>;

/** The routes of the hub's own token: sessions, their quotas and their invites. */
export function manageRoutes(app: FastifyInstance, { store, rooms, monitor: { log } }: Hub): void {
  const { sessions, invites } = store;
  const add = <Body>(
    method: HTTPMethods,
    path: string,
    handle: (params: Params, body: Body) => Promise<object>,
    body?: z.ZodType<Body>,
  ): unknown =>
    app.route({
      method,
      url: `/v1/sessions/:id${path}`,
      schema: { params: paramsSchema, ...(body && { body }) },
      handler: (request) => handle(request.params as Params, request.body as Body),
    });
  // The other hubs get a notice, or find out within a second.
  const endConnections = (): Promise<void> => rooms.look().catch(() => {});

  app.get("/v1/sessions", { schema: { querystring: pageQuery } }, async ({ query }) => {
    const { cursor = "", limit } = query as z.infer<typeof pageQuery>;
    const found = await sessions.page(cursor, limit + 1);
    return { sessions: found.slice(0, limit).map(shown), next: found.length > limit ? found[limit - 1]?.id : null };
  });
  add("GET", "", async ({ id }) => shown(await sessions.get(id)));
  add(
    "PUT",
    "",
    async ({ id }, { document }) => ({
      ...shown(await sessions.publish(id, document.slice("automerge:".length))),
      hub: store.id,
    }),
    publishBody,
  );
  add(
    "PATCH",
    "",
    async ({ id }, { quota }) => {
      await sessions.setQuota(id, quota);
      log.info({ session: id, quota }, "set a quota");
      return shown(await sessions.get(id));
    },
    quotaBody,
  );
  add("DELETE", "", async ({ id }) => {
    await store.removeSession(id).finally(endConnections);
    log.info({ session: id }, "removed a session");
    return { id };
  });

  add("GET", "/invites", async ({ id }) => {
    await sessions.get(id);
    return { invites: (await invites.of(id)).map(({ session, ...invite }) => invite) };
  });
  add(
    "POST",
    "/invites",
    async ({ id }, request) => {
      const invite = await invites.add(id, request);
      log.info(
        { session: id, invite: invite.id, readOnly: invite.readOnly, expires: invite.expires },
        "made an invite",
      );
      return invite;
    },
    inviteBody,
  );
  add("DELETE", "/invites/:invite", async ({ id, invite = "" }) => {
    await invites.revoke(id, invite);
    await endConnections();
    log.info({ session: id, invite }, "revoked an invite");
    return { id: invite };
  });
}

function shown({ root, ...session }: SessionRow): HubSession {
  return session;
}
