import { RespoolError } from "@respool/model";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { type Allowed, Origins } from "./origins.ts";
import { Strangers } from "./strangers.ts";
import { Throttle } from "./throttle.ts";

/** Who a request is from. `anyone` has shown no token, on a route that needs none. */
export type Caller = "owner" | "page" | "anyone" | { invite: string; isHandshake: boolean };

type Identify = (request: FastifyRequest) => Caller | Promise<Caller>;

/**
 * Checks every request before its body is read: where it comes from, who sends it, and how often they are refused.
 * `identify` throws to refuse. The owner is never throttled, whatever else comes from the same address.
 */
export function useDoor(app: FastifyInstance, allowed: Allowed, identify: Identify): void {
  const [origins, strangers, throttle] = [new Origins(allowed), new Strangers(app.server), new Throttle()];

  app.addHook("onRequest", (request, reply, done) => {
    const requireRate = (key: string, message: string): void => {
      if (throttle.allows(key)) return;
      reply.header("retry-after", 1).header("connection", "close");
      throw new RespoolError("RATE_LIMITED", message, "Wait a second, and try again.");
    };
    const admit = (caller: Caller): void => {
      // An invite comes by whatever name its proxy or tunnel has, and a page that knows its token needs no trick.
      if (typeof caller === "string") origins.requireOwnHost(request.headers);
      else if (caller.isHandshake) requireRate(`invite ${caller.invite}`, "This invite connects too often.");
      if (caller !== "anyone") strangers.admit(request.raw.socket);
    };
    const refuse = (error: unknown): never => {
      const isRefusal = error instanceof RespoolError && (error.code === "UNAUTHORIZED" || error.code === "FORBIDDEN");
      if (isRefusal) requireRate(`address ${request.ip}`, `${error.message} Too many requests have been refused.`);
      throw error;
    };
    try {
      origins.requireOwnPage(request.headers);
      const caller = identify(request);
      if (caller instanceof Promise)
        return void caller
          .then(admit)
          .catch(refuse)
          .then(() => done(), done);
      admit(caller);
    } catch (error) {
      refuse(error);
    }
    done();
  });
}
