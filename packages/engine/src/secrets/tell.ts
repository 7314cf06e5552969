import { listed, type OpId } from "@respool/model";
import type { Scope } from "../scope.ts";
import { kindIn } from "./placeholder.ts";

/** What to tell whoever has just written an op, if secrets were taken out of it. */
export function redactionWarnings({ engine, log }: Scope, op: OpId): string[] | undefined {
  const places = engine.store.secrets.placesIn(log.id, op);
  if (!places) return undefined;
  const placeholders = new Set(Object.values(places).flatMap((some) => some.map(([, placeholder]) => placeholder)));
  return [describeRedaction(placeholders.size, [...placeholders].map(kindIn))];
}

export function describeRedaction(count: number, kinds: readonly string[]): string {
  const named = listed([...new Set(kinds)]);
  return count === 1
    ? `A secret (${named}) was replaced by a placeholder. Its value stays in this home, and \`respool export\` puts it back.`
    : `${count} secrets (${named}) were replaced by placeholders. Their values stay in this home, and \`respool export\` puts them back.`;
}
