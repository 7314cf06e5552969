import { RespoolError } from "@respool/model";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { type Allowed, Origins } from "./origins.ts";
import { Strangers } from "./strangers.ts";
import { Throttle } from "./throttle.ts";

/** Who a request is from. `anyone` has shown no token, on a route that needs none. */
export type Caller = "owner" | "page" | "anyone" | { invite: string; isHandshake: boolean };

/**
 * Checks every request before its body is read: where it comes from, who sends it, and how often they are refused.
 * `identify` throws to refuse. The owner is never throttled, whatever else comes from the same address.
 */
export function useDoor(app: FastifyInstance, allowed: Allowed, identify: (request: FastifyRequest) => Caller): void {
  const [origins, strangers, throttle] = [new Origins(allowed), new Strangers(app.server), new Throttle()];
  const admit = (request: FastifyRequest): Caller => {
    origins.requireOwnPage(request.headers);
    const caller = identify(request);
    // An invite comes by whatever name its proxy or tunnel has, and a page that knows its token needs no trick.
    if (typeof caller === "string") origins.requireOwnHost(request.headers);
    return caller;
  };

  app.addHook("onRequest", (request, reply, done) => {
    const requireRate = (key: string, message: string): void => {
      if (throttle.allows(key)) return;
      reply.header("retry-after", 1).header("connection", "close");
      throw new RespoolError("RATE_LIMITED", message, "Wait a second, and try again.");
    };
    let caller: Caller;
    try {
      caller = admit(request);
    } catch (error) {
      const isRefusal = error instanceof RespoolError && (error.code === "UNAUTHORIZED" || error.code === "FORBIDDEN");
      if (isRefusal) requireRate(`address ${request.ip}`, `${error.message} Too many requests have been refused.`);
      throw error;
    }
    if (typeof caller === "object" && caller.isHandshake)
      requireRate(`invite ${caller.invite}`, "This invite connects too often.");
    if (caller !== "anyone") strangers.admit(request.raw.socket);
    done();
  });
}
