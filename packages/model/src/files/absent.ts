import type { Absence, Objects } from "../objects.ts";
import type { Entry } from "./entry.ts";

/** Why an entry's bytes cannot be read, if that is on purpose. */
export function absenceOf(objects: Objects, entry: Entry | null | undefined): Absence | undefined {
  return entry?.type === "file" ? objects.absence?.(entry.hash) : undefined;
}
