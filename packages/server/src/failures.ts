import { ERROR_STATUS, RespoolError, toRespoolError } from "@respool/model";
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";

const SEE_OPENAPI = "GET /openapi.json describes every route.";

/** Makes every failure reply `{error: {code, message, hint}}`, and logs those that are the server's own fault. */
export function replyWithFailure(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const failure = classify(error);
  const status = ERROR_STATUS[failure.code];
  // The route and not the URL, which may hold a token.
  if (status >= 500)
    request.log.error({ err: failure.cause ?? failure, route: request.routeOptions.url }, failure.message);
  reply.code(status).type("application/json").send({ error: failure.toJSON() });
}

export function useFailures(app: FastifyInstance): void {
  app.setErrorHandler(replyWithFailure);
  app.setNotFoundHandler((request) => {
    throw new RespoolError(
      "NOT_FOUND",
      `There is no route ${request.method} ${request.url.split("?")[0]}.`,
      SEE_OPENAPI,
    );
  });
}

function classify(error: unknown): RespoolError {
  if (error instanceof RespoolError) return error;
  const { statusCode = 500, message, validation, validationContext } = error as FastifyError;
  if (validation) {
    const issues = validation.map(
      (issue) => `${[validationContext, ...issue.instancePath.split("/")].filter(Boolean).join(".")}: ${issue.message}`,
    );
    return new RespoolError("BAD_REQUEST", `The request is invalid. ${issues.slice(0, 3).join("; ")}.`, SEE_OPENAPI);
  }
  if (statusCode === 413)
    return new RespoolError("TOO_LARGE", "The request's body is too large.", "Send it in smaller parts.");
  return statusCode < 500 ? new RespoolError("BAD_REQUEST", message, SEE_OPENAPI) : toRespoolError(error);
}
