import fastify, { type FastifyInstance, type FastifyServerOptions } from "fastify";
import { validatorCompiler } from "fastify-type-provider-zod";
import { replyWithFailure, useFailures } from "./failures.ts";
import { useJsonBodies } from "./json-bodies.ts";

const MAX_BODY = 64 * 1024 * 1024;

type Compilers = NonNullable<FastifyServerOptions["schemaController"]>["compilersFactory"];

/** Fastify's types for these allow only its own compilers. */
const compilersFactory = {
  buildValidator: () => validatorCompiler,
  // Reply schemas give the types and the OpenAPI document. Checking our own replies again would only cost time.
  buildSerializer: () => () => (reply: unknown) => JSON.stringify(reply),
} as unknown as Compilers;

/** A Fastify app with Respool's conventions: JSON bodies checked by zod, and one shape for failures. */
export function createServer(logger: FastifyServerOptions["logger"]): FastifyInstance {
  const app = fastify({
    logger,
    bodyLimit: MAX_BODY,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: replyWithFailure,
    return503OnClosing: false,
    // Given here and not set later, so that Fastify never loads its own compilers.
    schemaController: { compilersFactory },
  });
  useJsonBodies(app);
  useFailures(app);
  return app;
}
