import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { RespoolError, systemCode } from "@respool/model";
import type { FastifyInstance } from "fastify";
import { PAGE_PATH } from "./access.ts";

const FOLDER = new URL(import.meta.url.endsWith(".ts") ? "../../../dist/web/" : "./web/", import.meta.url);
const FILE_NAME = /^[\w-]+\.\w+$/;
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** The page runs only its own files, reaches only the daemon, and can turn no string into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "x-content-type-options": "nosniff",
  "x-dns-prefetch-control": "off",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-cache",
};

/** Serves the timeline's few files. A plugin for static files would add to every start of the daemon. */
export function usePage(app: FastifyInstance): void {
  app.get<{ Params: { file?: string } }>(`${PAGE_PATH}:file?`, async ({ url, params }, reply) => {
    // The page names its files relative to the folder.
    if (!url.startsWith(PAGE_PATH)) return reply.redirect(PAGE_PATH);
    const name = params.file || "index.html";
    const type = FILE_NAME.test(name) ? TYPES[extname(name)] : undefined;
    const bytes = type && (await readFile(new URL(name, FOLDER)).catch(unlessMissing));
    if (type && bytes) return reply.headers(HEADERS).type(type).send(bytes);
    throw new RespoolError("NOT_FOUND", "The timeline has no such file.", "Run `respool ui` for its address.");
  });
}

function unlessMissing(error: unknown): undefined {
  if (systemCode(error) !== "ENOENT" && systemCode(error) !== "ENAMETOOLONG") throw error;
  return undefined;
}
