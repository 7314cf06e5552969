import { randomBytes, timingSafeEqual } from "node:crypto";
import { RespoolError } from "@respool/model";
import type { FastifyRequest } from "fastify";

/** Lets the secret detector know a token wherever it stands. */
export const TOKEN_PREFIX = "respool_";

export function newToken(): string {
  return TOKEN_PREFIX + randomBytes(24).toString("base64url");
}

export function bearerToken(request: FastifyRequest): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
}

export function sameToken(given: string | undefined, expected: string): boolean {
  const [a, b] = [Buffer.from(given ?? ""), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Text that may quote a URL, fit for a log or an error. */
export function withoutTokens(text: string): string {
  return text.replace(/token=[\w%-]+/g, "token=…");
}

export function unauthorized(): RespoolError {
  const hint = "Send `Authorization: Bearer <token>`. The owner's token is in daemon.json in the home.";
  return new RespoolError("UNAUTHORIZED", "The token is missing or wrong.", hint);
}
