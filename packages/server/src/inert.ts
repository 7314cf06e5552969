import type { FastifyReply } from "fastify";

/** Marks a reply of recorded bytes, so that no browser runs it as a page, a script or a style, whatever it holds. */
export function inert(reply: FastifyReply, type: string): FastifyReply {
  return reply.type(type).headers({
    "x-content-type-options": "nosniff",
    "content-disposition": "attachment",
    "content-security-policy": "sandbox; default-src 'none'",
    "cross-origin-resource-policy": "same-origin",
  });
}
