import { ERROR_STATUS, type ErrorCode, type Failure, LIMITS, RespoolError } from "@respool/model";
import { z } from "zod";
import { reasonOf } from "./reason.ts";

const ANSWER_TIMEOUT = 15_000;
const LONGEST_TEXT = 500;

const text = z.string().transform((said) => said.slice(0, LONGEST_TEXT).toWellFormed());
const failureSchema = z.object({
  error: z.object({ code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]), message: text, hint: text }),
});

export interface Asking {
  base: string;
  token: string;
  method?: string;
  path: string;
  body?: object;
  /** The most bytes of a reply. */
  limit?: number;
  /** What to do if nothing answers. */
  hint: string;
}

/** Calls another machine's daemon or hub. `json` is `undefined` unless the reply is JSON. */
export async function askPeer(asking: Asking): Promise<{ status: number; json: unknown }> {
  const { base, token, method, path, body, limit } = asking;
  try {
    const reply = await fetch(base + path, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: body && JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(ANSWER_TIMEOUT),
    });
    return { status: reply.status, json: await jsonOf(reply.body ?? [], limit) };
  } catch (cause) {
    const hint = /certificate/i.test(reasonOf(cause))
      ? "To trust a private authority, run `respool stop`, and try again with NODE_EXTRA_CA_CERTS naming its certificate."
      : asking.hint;
    throw new RespoolError("PEER_FAILED", `Cannot reach ${base}: ${reasonOf(cause)}.`, hint, { cause });
  }
}

/** Whatever answers there may send without end. */
export async function jsonOf(
  body: AsyncIterable<Uint8Array> | never[],
  limit: number = LIMITS.invitation,
): Promise<unknown> {
  const pieces: Uint8Array[] = [];
  let left = limit;
  try {
    for await (const piece of body) {
      left -= piece.length;
      if (left < 0) return undefined;
      pieces.push(piece);
    }
    return JSON.parse(Buffer.concat(pieces).toString());
  } catch {
    return undefined;
  }
}

/** The failure that a reply states, cut to a sane length. */
export function failureIn(json: unknown): Failure | undefined {
  return failureSchema.safeParse(json).data?.error;
}
