import type { TimelineOp, TimelineReply } from "@respool/client/browser";
import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useLive, useSession } from "../daemon/session.ts";
import { toast } from "../parts/toasts.tsx";
import { choices, slide } from "../place.ts";
import { useSignal } from "../signal.ts";

/** How many ops the page holds at a time, however long the session is. */
const SIZE = 400;
const STEP = 150;
/** The stretch moves on before the chosen point comes this close to an end. */
const MARGIN = 40;

/** The part of the timeline that is loaded. */
export interface Stretch {
  query: UseQueryResult<TimelineReply>;
  /** Oldest first. The first has the rank `start`. */
  ops: TimelineOp[];
  start: number;
  /** With the joins that are in no log yet, if the stretch reaches them. */
  total: number;
  hasLater: boolean;
  shift(direction: -1 | 1): void;
  /** Chooses the op of this rank, loaded or not. */
  choose(rank: number): void;
}

/** Loads the ops around the chosen point. Its rank is null for a join that is in no log yet, and undefined until known. */
export function useStretch(rank: number | null | undefined): Stretch {
  const { api } = useSession();
  // Undefined follows the newest ops.
  const [asked, setAsked] = useState<number>();
  const query = useLive(["timeline", asked], (api, options) => api.timeline({ start: asked, limit: SIZE }, options), {
    lingers: true,
  });
  const { data } = query;
  const ops = useMemo(() => (data ? [...data.ops, ...data.joins] : []), [data]);
  const [start, logged] = [data?.start ?? 0, data?.total ?? 0];
  const moveTo = (first: number): void => setAsked(first + SIZE >= logged ? undefined : Math.max(0, first));

  const choice = useSignal(choices);
  const revealed = useRef({ choice: -1, rank: 0 });
  const reveal = useEffectEvent((wanted: number): void => {
    // A head that moves on does not fetch back a reader who has scrolled away from it.
    const last = revealed.current;
    if (last.choice === choice && asked !== undefined && (last.rank < start || last.rank >= start + SIZE)) return;
    revealed.current = { choice, rank: wanted };
    const isNearEnd = wanted >= start + SIZE - MARGIN && asked !== undefined;
    if ((wanted < start + MARGIN && start > 0) || isNearEnd) moveTo(wanted - SIZE / 2);
  });
  const isLoaded = data !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: choosing the same point again reveals it too.
  useEffect(() => {
    if (isLoaded && rank !== undefined) reveal(rank ?? Number.POSITIVE_INFINITY);
  }, [rank, isLoaded, choice]);

  const seeking = useRef<AbortController>(undefined);
  // A look-up that ends late must not overrule what was chosen since, by any means.
  useEffect(() => {
    const abandon = (): void => seeking.current?.abort();
    const unsubscribe = choices.subscribe(abandon);
    return () => {
      unsubscribe();
      abandon();
    };
  }, []);
  const choose = (wanted: number): void => {
    seeking.current?.abort();
    const loaded = ops[wanted - start];
    if (loaded) slide({ at: loaded.id });
    if (loaded || wanted < 0 || wanted >= logged) return;
    seeking.current = new AbortController();
    const { signal } = seeking.current;
    api.point({ rank: wanted }, { signal }).then(
      ({ op }) => signal.aborted || slide({ at: op.id }),
      (error: Error) => signal.aborted || toast({ text: error.message }),
    );
  };
  const shift = (direction: -1 | 1): void => {
    if (!query.isPlaceholderData) moveTo(start + direction * STEP);
  };
  const end = start + ops.length;
  return { query, ops, start, total: Math.max(logged, end), hasLater: end < logged, shift, choose };
}
