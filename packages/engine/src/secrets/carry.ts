import type { OpId } from "@respool/model";
import type { Place, Secrets } from "@respool/store";
import { PLACEHOLDER } from "./placeholder.ts";
import type { Redacted } from "./redact.ts";
import { editTexts, isJson } from "./texts.ts";

/** Lets a new message that is made of `sources` keep their values, wherever it has kept their placeholders. */
export function carry<Body extends object>(
  secrets: Secrets,
  session: string,
  sources: readonly OpId[],
  redacted: Redacted<Body>,
): void {
  const held = new Set<string>();
  /** How each value is written in a tool's input, where it may be escaped more than once. */
  const inInput = new Map<string, string | undefined>();
  for (const [name, places] of sources.flatMap((op) => Object.entries(secrets.placesIn(session, op) ?? {})))
    for (const [, placeholder, written] of places) {
      held.add(placeholder);
      if (name.endsWith(".input")) inInput.set(placeholder, written);
    }
  if (held.size === 0) return;

  editTexts(redacted.body, (text, name) => {
    const own = new Map(redacted.places[name]?.map((place) => [place[0], place]));
    const places = [...text.matchAll(PLACEHOLDER)].flatMap(({ 0: placeholder, index }): Place[] => {
      const place = own.get(index);
      if (place) return [place];
      if (!(isJson(name) ? inInput : held).has(placeholder)) return [];
      const written = isJson(name) ? inInput.get(placeholder) : undefined;
      return [written === undefined ? [index, placeholder] : [index, placeholder, written]];
    });
    if (places.length > 0) redacted.places[name] = places;
    return text;
  });
}
