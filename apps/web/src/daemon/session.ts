import type { BranchesReply, CallOptions, SessionClient, StatusReply } from "@respool/client/browser";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { FIXED, LIVE } from "./cache.ts";

export type Branch = BranchesReply["branches"][number];

/** The session on the page. */
export interface Session {
  id: string;
  /** Acts on the followed branch. */
  api: SessionClient;
  on(branch: string): SessionClient;
  branch: Branch;
  branches: Branch[];
  /** Undefined until it is known, or if the folder cannot be read. */
  status: StatusReply | undefined;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return use(SessionContext) as Session;
}

type Read<T> = (api: SessionClient, options: CallOptions) => Promise<T>;

interface Reading {
  enabled?: boolean;
  /** While a new key is read, go on showing the last one's answer, so that scrubbing does not flicker. */
  lingers?: boolean;
}

/** Reads something of a point, which never changes. */
export function useFixed<T>(key: unknown[], read: Read<T>, reading?: Reading): UseQueryResult<T> {
  return useRead([FIXED, useSession().id, ...key], read, reading);
}

/** Reads something of the followed branch, and again after each op. */
export function useLive<T>(key: unknown[], read: Read<T>, reading?: Reading): UseQueryResult<T> {
  const { id, branch } = useSession();
  return useRead([LIVE, id, branch.name, ...key], read, reading);
}

/** Reads once for each time that it is shown, as a preview is, which must not change under the pointer. */
export function useOnce<T>(key: unknown[], read: () => Promise<T>): UseQueryResult<T> {
  const queryKey = ["once", useSession().id, ...key];
  return useQuery({ queryKey, queryFn: read, gcTime: 0, staleTime: Number.POSITIVE_INFINITY });
}

function useRead<T>(queryKey: unknown[], read: Read<T>, { enabled, lingers }: Reading = {}): UseQueryResult<T> {
  const { api } = useSession();
  return useQuery({
    queryKey,
    queryFn: ({ signal }) => read(api, { signal }),
    staleTime: Number.POSITIVE_INFINITY,
    enabled,
    placeholderData: lingers ? keepPreviousData : undefined,
  });
}
