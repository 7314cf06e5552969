import { messageOf } from "@respool/model";

/** Why a connection failed. Node wraps that in errors that say little, or nothing. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error instanceof Error && error.cause ? reasonOf(error.cause) : messageOf(error);
}
