/** A JSON object from a file that nobody has checked. */
export type Json = Record<string, unknown>;

/** The greatest time that a `Date` holds. */
const MAX_TIME = 8.64e15;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): Json {
  return isObject(value) ? value : {};
}

/** The objects in a list. One object alone counts as a list of one. */
export function objectsOf(value: unknown): Json[] {
  return [value].flat().filter(isObject);
}

/** A string that is not empty. */
export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** A field as text. Putting an object in a template can throw, since a file may give it a `toString`. */
export function wordOf(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Milliseconds since 1970, from those or from a date in text. */
export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : value;
  return typeof time === "number" && Math.abs(time) <= MAX_TIME ? time : undefined;
}

export function dateOf(time: number): string {
  return new Date(timeOf(time) ?? 0).toISOString();
}
