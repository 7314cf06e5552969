import { isUtf8 } from "node:buffer";
import { messageOf, parseBounded, RespoolError } from "@respool/model";
import type { FastifyInstance } from "fastify";

/** Reads every body as JSON, whatever its content type says, so a bare `curl -d` works. No body is `{}`. */
export function useJsonBodies(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => {
    try {
      if (!isUtf8(body as Buffer)) throw new TypeError("it is not UTF-8");
      done(null, body.length === 0 ? undefined : parseBounded(body.toString()));
    } catch (error) {
      const fault = error instanceof RangeError ? "is over a limit" : "is not JSON";
      done(new RespoolError("BAD_REQUEST", `The body ${fault}: ${messageOf(error)}.`, "Send one JSON object."));
    }
  });
  app.addHook("preValidation", (request, _reply, done) => {
    if (request.body === undefined && request.routeOptions.schema?.body) request.body = {};
    done();
  });
}
