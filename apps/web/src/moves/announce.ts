import type { ConflictedPath, SessionClient, SkippedPath } from "@respool/client/browser";
import { listed, messageOf } from "@respool/model/errors";
import { noteFailure, refresh } from "../daemon/cache.ts";
import { toast } from "../parts/toasts.tsx";
import { slide } from "../place.ts";
import { effectText } from "../timeline/describe-op.ts";

/** The parts of any move's reply that call for a warning. */
export interface Aftermath {
  warnings?: string[];
  skipped?: SkippedPath[];
  conflicts?: ConflictedPath[];
}

export function warningsOf({ warnings = [], skipped = [], conflicts = [] }: Aftermath): string[] {
  const paths = (all: { path: string }[]): string => listed(all.map(({ path }) => path));
  return [
    ...warnings,
    ...(conflicts.length > 0 ? [`In conflict: ${paths(conflicts)}.`] : []),
    ...(skipped.length > 0 ? [`Left alone: ${listed(skipped.map(({ path, reason }) => `${path} (${reason})`))}.`] : []),
  ];
}

/** Goes to the head, says what was done, and offers to take back just that, through the same branch. */
export function announce(
  api: SessionClient,
  text: string,
  reply: Aftermath & { op: string | null },
  inverse: "undo" | "redo" = "undo",
): void {
  slide({ at: undefined, vs: undefined });
  void refresh();
  const label = inverse === "undo" ? "Undo" : "Redo";
  toast({
    text,
    warnings: warningsOf(reply),
    action: { label, run: () => void step(api, inverse, reply.op ?? undefined) },
  });
}

export async function step(api: SessionClient, way: "undo" | "redo", inverts?: string): Promise<void> {
  try {
    const reply = await api[way]({ inverts });
    const effect = effectText(reply.messages, reply.changed.length);
    announce(api, `${way === "undo" ? "Undone" : "Redone"}: ${effect}.`, reply, way === "undo" ? "redo" : "undo");
  } catch (error) {
    noteFailure(error);
    toast({ text: messageOf(error) });
  }
}
