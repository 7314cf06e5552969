import swagger from "@fastify/swagger";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { z } from "zod";
import { VERSION } from "./routes/daemon.ts";

const postHeaders = z.object({
  "idempotency-key": z.string().optional().describe("A repeat with the same key acts once, and gets the first reply."),
});

/** Serves `/openapi.json`, which describes every route that is added after this. */
export async function useOpenApi(app: FastifyInstance): Promise<void> {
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
  app.get("/openapi.json", { schema: { hide: true } }, () => app.swagger());
}
