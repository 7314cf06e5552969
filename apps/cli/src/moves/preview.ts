import type { CallOptions, ErrorCode, RewindBody, RewindReply, SessionClient } from "@respool/client";
import { CONFIRMABLE, isRefusal } from "./questions.ts";

export interface Preview {
  move: RewindReply;
  /** Why the rewind has to be confirmed. */
  caution?: string;
  code?: ErrorCode;
}

/** What a rewind would do, also when it would first have to be confirmed. */
export async function previewRewind(session: SessionClient, body: RewindBody, options: CallOptions): Promise<Preview> {
  try {
    return { move: await session.rewind({ ...body, dryRun: true }, options) };
  } catch (error) {
    if (body.others || !isRefusal(error, CONFIRMABLE)) throw error;
    return {
      move: await session.rewind({ ...body, dryRun: true, others: "exact" }, options),
      caution: error.message,
      code: error.code,
    };
  }
}
