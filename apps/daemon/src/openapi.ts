import { VERSION } from "@respool/client/version";
import { createServer } from "@respool/server";
import type { FastifyInstance, RouteOptions } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { z } from "zod";

const postHeaders = z.object({
  "idempotency-key": z.string().optional().describe("A repeat with the same key acts once, and gets the first reply."),
});

/** Serves `/openapi.json`, which describes every route that is added after this. */
export function useOpenApi(app: FastifyInstance): void {
  const routes: RouteOptions[] = [];
  let document: Promise<object> | undefined;
  app.get("/openapi.json", () => (document ??= describe(routes)));
  app.addHook("onRoute", (route) => {
    if (route.method !== "HEAD") routes.push({ ...route });
  });
}

/** The plugin must be there before the routes, so it gets an app of its own. Loading it would slow every start. */
async function describe(routes: RouteOptions[]): Promise<object> {
  const { default: swagger } = await import("@fastify/swagger");
  const app = createServer(false);
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Respool", version: VERSION },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
    transform: ({ schema, url, ...rest }) => {
      const described = {
        ...schema,
        ...(rest.route.method === "POST" && { headers: postHeaders }),
        ...(url === "/health" && { security: [] }),
      };
      // OpenAPI has no wildcards.
      return jsonSchemaTransform({ ...rest, schema: described, url: url.replace(/\*$/, ":path") });
    },
  });
  for (const { method, url, schema } of routes) app.route({ method, url, schema, handler: () => {} });
  await app.ready();
  return app.swagger();
}
