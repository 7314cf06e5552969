import type { SessionClient } from "@respool/client/browser";
import { type UseQueryResult, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { hasCode } from "../daemon/cache.ts";
import { useOnce } from "../daemon/session.ts";

interface Move<Preview, Reply> {
  api: SessionClient;
  /** All that the preview depends on. */
  key: unknown[];
  preview(): Promise<Preview>;
  /** The part of a preview that must still hold when the move is made. By default, all of it. */
  promise?(preview: Preview): unknown;
  make(preview: Preview, ifHead: string | undefined): Promise<Reply>;
  onDone(reply: Reply): void;
}

export interface Previewed<Preview> {
  preview: UseQueryResult<{ head: string; shown: Preview }>;
  isReady: boolean;
  isRunning: boolean;
  /** Work came in after the preview. The next try at the same move goes ahead even if more does. */
  isOutrun: boolean;
  error: Error | null;
  run(): void;
}

/** A move that is shown before it is made. If the branch or the disk has moved since, it is shown again and not made. */
export function usePreviewed<Preview, Reply>(move: Move<Preview, Reply>): Previewed<Preview> {
  const key = JSON.stringify(move.key);
  const [outrun, setOutrun] = useState<string>();
  const isOutrun = outrun === key;
  const preview = useOnce(move.key, async () => {
    // Read first, so that the preview is of this head or a later one.
    const { op } = await move.api.point();
    return { head: op.id, shown: await move.preview() };
  });
  const showAgain = (): void => {
    setOutrun(key);
    void preview.refetch();
  };
  const promised = (shown: Preview): string => JSON.stringify(move.promise ? move.promise(shown) : shown);
  const mutation = useMutation({
    async mutationFn({ head, shown }: { head: string; shown: Preview }) {
      // An edit on disk moves no head until it is captured, so only another preview finds it.
      if (!isOutrun && promised(await move.preview()) !== promised(shown)) return showAgain();
      move.onDone(await move.make(shown, isOutrun ? undefined : head));
    },
    onError(error) {
      if (hasCode(error, "HEAD_MOVED")) showAgain();
    },
  });
  return {
    preview,
    isReady: preview.isSuccess && !preview.isFetching && !mutation.isPending,
    isRunning: mutation.isPending,
    isOutrun,
    error: hasCode(mutation.error, "HEAD_MOVED") ? null : mutation.error,
    run: () => preview.data && mutation.mutate(preview.data),
  };
}
