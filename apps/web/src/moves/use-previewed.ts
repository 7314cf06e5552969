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
  make(preview: Preview, ifHead: string | undefined): Promise<Reply>;
  onDone(reply: Reply): void;
}

export interface Previewed<Preview> {
  preview: UseQueryResult<{ head: string; shown: Preview }>;
  isReady: boolean;
  /** The branch moved after the preview. The next try goes ahead even if it moves again. */
  isOutrun: boolean;
  error: Error | null;
  run(): void;
}

/** A move that is shown before it is made. If the branch has moved since, it is shown again and not made. */
export function usePreviewed<Preview, Reply>(move: Move<Preview, Reply>): Previewed<Preview> {
  const [isOutrun, setOutrun] = useState(false);
  const preview = useOnce(move.key, async () => {
    // Read first, so that the preview is of this head or a later one.
    const { op } = await move.api.point();
    return { head: op.id, shown: await move.preview() };
  });
  const mutation = useMutation({
    mutationFn: ({ head, shown }: { head: string; shown: Preview }) => move.make(shown, isOutrun ? undefined : head),
    onSuccess: move.onDone,
    onError(error) {
      if (!hasCode(error, "HEAD_MOVED")) return;
      setOutrun(true);
      void preview.refetch();
    },
  });
  return {
    preview,
    isReady: preview.isSuccess && !preview.isFetching && !mutation.isPending,
    isOutrun,
    error: hasCode(mutation.error, "HEAD_MOVED") ? null : mutation.error,
    run: () => preview.data && mutation.mutate(preview.data),
  };
}
