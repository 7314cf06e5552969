import fastify, { type FastifyInstance, type FastifyServerOptions } from "fastify";
import { validatorCompiler } from "fastify-type-provider-zod";
import { replyWithFailure, useFailures } from "./failures.ts";
import { useJsonBodies } from "./json-bodies.ts";

const MAX_BODY = 64 * 1024 * 1024;

/** A Fastify app with Respool's conventions: JSON bodies checked by zod, and one shape for failures. */
export function createServer(logger: FastifyServerOptions["logger"]): FastifyInstance {
  const app = fastify({
    logger,
    bodyLimit: MAX_BODY,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: replyWithFailure,
    return503OnClosing: false,
  });
  app.setValidatorCompiler(validatorCompiler);
  // Reply schemas give the types and the OpenAPI document. Checking our own replies again would only cost time.
  app.setSerializerCompiler(() => (reply) => JSON.stringify(reply));
  useJsonBodies(app);
  useFailures(app);
  return app;
}
