import { type ErrorCode, RespoolError } from "@respool/client/browser";
import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { logOut } from "./login.ts";

/** The first part of a query's key: whether a new op can change its answer. */
export const [LIVE, FIXED] = ["live", "fixed"];

export const cache = new QueryClient({
  queryCache: new QueryCache({ onError: noteFailure }),
  mutationCache: new MutationCache({ onError: noteFailure }),
  defaultOptions: {
    // The daemon is there even when the browser has no network.
    queries: { networkMode: "always", retry: false, gcTime: 20_000 },
    mutations: { networkMode: "always" },
  },
});

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is RespoolError {
  return error instanceof RespoolError && codes.includes(error.code);
}

export function noteFailure(error: unknown): void {
  if (hasCode(error, "UNAUTHORIZED")) logOut("The login has expired.");
}

/** Reads again all that an op can change. A read that is under way may have missed the op, so it ends first. */
export async function refresh(): Promise<void> {
  await cache.refetchQueries({ queryKey: [LIVE], fetchStatus: "fetching" }, { cancelRefetch: false });
  await cache.invalidateQueries({ queryKey: [LIVE] }, { cancelRefetch: false });
}
