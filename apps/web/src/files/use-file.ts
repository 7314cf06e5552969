import type { Entry } from "@respool/client/browser";
import type { UseQueryResult } from "@tanstack/react-query";
import { hasCode } from "../daemon/cache.ts";
import { useFixed } from "../daemon/session.ts";
import { type Content, readContent } from "./content.ts";

export interface FileAt extends Content {
  at: string;
  /** Undefined if the point has no file there. */
  entry?: Entry;
}

/** A file as it was at a point. */
export function useFile(at: string, path: string): UseQueryResult<FileAt> {
  return useFixed(
    ["file", at, path],
    async (api, options): Promise<FileAt> => {
      try {
        const [entry] = (await api.folder({ at, path, limit: 1 }, options)).entries;
        if (entry?.path === path) return { at, entry, ...(await readContent(api, path, entry, options)) };
      } catch (error) {
        if (!hasCode(error, "NOT_FOUND")) throw error;
      }
      return { at, note: "There is no such file at this point." };
    },
    { lingers: true },
  );
}
