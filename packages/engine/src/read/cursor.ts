import { RespoolError } from "@respool/model";
import type { z } from "zod";

export function writeCursor(state: unknown): string {
  return Buffer.from(JSON.stringify(state)).toString("base64url");
}

export function readCursor<T>(cursor: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch (cause) {
    const hint = "Pass the `next` of the page before, with the same query, or no cursor for the first page.";
    throw new RespoolError("BAD_REQUEST", "That is not a cursor of this list.", hint, { cause });
  }
}
