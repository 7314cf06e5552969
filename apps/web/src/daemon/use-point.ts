import type { PointReply } from "@respool/client/browser";
import type { UseQueryResult } from "@tanstack/react-query";
import { useFixed } from "./session.ts";

/** The point of a full op id. */
export function usePoint(at: string, reading?: { lingers: boolean }): UseQueryResult<PointReply> {
  return useFixed(["point", at], (api, options) => api.point({ at }, options), reading);
}
