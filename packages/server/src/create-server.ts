import { LIMITS, parseToFirstFault } from "@respool/model";
import fastify, { type FastifyInstance, type FastifyServerOptions } from "fastify";
import type { z } from "zod";
import { replyWithFailure, useFailures } from "./failures.ts";
import { useJsonBodies } from "./json-bodies.ts";
import { withoutTokens } from "./tokens.ts";

type Compilers = NonNullable<FastifyServerOptions["schemaController"]>["compilersFactory"];

/** Fastify's types for these allow only its own compilers. */
const compilersFactory = {
  buildValidator:
    () =>
    ({ schema }: { schema: z.ZodType }) =>
    (given: unknown) =>
      validated(schema, given),
  // Reply schemas give the types and the OpenAPI document. Checking our own replies again would only cost time.
  buildSerializer: () => () => (reply: unknown) => JSON.stringify(reply),
} as unknown as Compilers;

function validated(schema: z.ZodType, given: unknown): { value: unknown } | { error: object[] } {
  const { data, error } = parseToFirstFault(schema, given);
  if (!error) return { value: data };
  const first = error.issues.slice(0, 3);
  return { error: first.map(({ path, message }) => ({ instancePath: `/${path.join("/")}`, message })) };
}

/** On a full disk the logger's own stream would throw, in place of the reply. This one emits an event. */
const LOG = { write: (line: string): void => void process.stdout.write(line) };

/** A Fastify app with Respool's conventions: JSON bodies checked by zod, and one shape for failures. */
export function createServer(
  logger: false | { level: string },
  help = "GET /openapi.json describes every route.",
): FastifyInstance {
  const app = fastify({
    // Fastify's own warnings quote a request's URL.
    logger: logger && { ...logger, stream: LOG, hooks: { streamWrite: withoutTokens } },
    bodyLimit: LIMITS.requestBody,
    routerOptions: { maxParamLength: LIMITS.path },
    frameworkErrors: (error, request, reply) => replyWithFailure(help, error, request, reply),
    return503OnClosing: false,
    // Given here and not set later, so that Fastify never loads its own compilers.
    schemaController: { compilersFactory },
  });
  useJsonBodies(app);
  useFailures(app, help);
  return app;
}
