import { ERROR_STATUS, LIMITS, RespoolError, toRespoolError } from "@respool/model";
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { withoutTokens } from "./tokens.ts";

/** Makes every failure reply `{error: {code, message, hint}}`, and logs those that are the server's own fault. `help` says where its routes are described. */
export function replyWithFailure(help: string, error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const failure = classify(error, help);
  const status = ERROR_STATUS[failure.code];
  // The route and not the URL, which may hold a token.
  if (status >= 500 && failure.code !== "HUB_UNAVAILABLE")
    request.log.error({ err: failure.cause ?? failure, route: request.routeOptions.url }, failure.message);
  // Node has let go of a socket that asked for an upgrade, and would never close it.
  if (request.headers.upgrade !== undefined)
    reply.header("connection", "close").raw.once("finish", () => request.raw.socket.destroy());
  reply.code(status).type("application/json").send({ error: failure.toJSON() });
}

export function useFailures(app: FastifyInstance, help: string): void {
  app.setErrorHandler((error, request, reply) => replyWithFailure(help, error, request, reply));
  app.setNotFoundHandler((request) => {
    throw new RespoolError("NOT_FOUND", `There is no route ${request.method} ${request.url.split("?")[0]}.`, help);
  });
}

function classify(error: unknown, help: string): RespoolError {
  if (error instanceof RespoolError) return error;
  const { statusCode = 500, message, validation, validationContext } = error as FastifyError;
  if (validation) {
    const issues = validation.map(
      (issue) => `${[validationContext, ...issue.instancePath.split("/")].filter(Boolean).join(".")}: ${issue.message}`,
    );
    return new RespoolError(
      "BAD_REQUEST",
      `The request is invalid. ${issues.join("; ").slice(0, 1000).toWellFormed()}.`,
      help,
    );
  }
  if (statusCode === 413) {
    const limit = `${LIMITS.requestBody / 2 ** 20} MiB`;
    return new RespoolError("TOO_LARGE", `The request's body is over ${limit}.`, "Send it in smaller parts.");
  }
  return statusCode < 500 ? new RespoolError("BAD_REQUEST", withoutTokens(message), help) : toRespoolError(error);
}
