import type { History, OpId, Reading } from "@respool/model";
import type { Places, Secret } from "@respool/store";
import type { Scope } from "../scope.ts";
import { editTexts } from "./texts.ts";

/** A way to read ops: as they are in the log, or with their secrets. */
export type Readings = Pick<History, "reading">;

/**
 * With `secrets`, an op that this home redacted reads as it was given, and no longer says `redacted`. Values go back by
 * op and offset, so a text that only quotes a placeholder never gets one.
 */
export function readingsOf({ engine, log }: Pick<Scope, "engine" | "log">, secrets: boolean | undefined): Readings {
  const { history, id: session } = log;
  if (!secrets) return history;
  const reading = (op: OpId): Reading => {
    const stored = history.reading(op);
    const places = isRedacted(stored) ? engine.store.secrets.placesIn(session, op) : undefined;
    const body =
      places && restore(stored.body, places, (placeholder) => engine.store.secrets.find(session, placeholder));
    return body ? ({ kind: stored.kind, body: { ...body, redacted: undefined } } as Reading) : stored;
  };
  return { reading };
}

export function isRedacted({ body }: Reading): boolean {
  return body.redacted === true;
}

/** `undefined` unless every value can be put back. */
export function restore<Body extends object>(
  redacted: Body,
  places: Places,
  find: (placeholder: string) => Secret | undefined,
): Body | undefined {
  let isWhole = true;
  const body = editTexts(redacted, (text, name) => {
    let [edited, from] = ["", 0];
    for (const [offset, placeholder, written = find(placeholder)?.value] of places[name] ?? []) {
      isWhole &&= written !== undefined && text.startsWith(placeholder, offset);
      edited += text.slice(from, offset) + written;
      from = offset + placeholder.length;
    }
    return isWhole ? edited + text.slice(from) : text;
  });
  return isWhole ? body : undefined;
}
