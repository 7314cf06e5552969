import { RespoolError } from "@respool/model";
import type { Place, Places, Secret } from "@respool/store";
import type { Engine } from "../engine.ts";
import { type Found, findSecrets } from "./detect.ts";
import { placeholderOf } from "./placeholder.ts";
import { editTexts } from "./texts.ts";

/** Each is one more search of each text of the op. */
const MOST_NEWLY_SOUGHT = 100;

/** A body with placeholders, and all that is needed to put its values back. */
export interface Redacted<Body> {
  body: Body;
  places: Places;
  secrets: Map<string, Secret>;
}

/**
 * Replaces the secrets in a body, and any other copy of them or of those that the session has had. `undefined` if it
 * has none. Throws if the search fails, so that nothing is recorded unsearched.
 */
export function redact<Body extends object>(
  engine: Engine,
  session: string | undefined,
  body: Body,
): Redacted<Body> | undefined {
  if (!engine.config.secrets.redact) return undefined;
  const known = session === undefined ? [] : engine.store.secrets.sought(session);
  try {
    const first = replace(engine, body, known);
    if (!first) return undefined;
    const values = new Set(known.map(({ value }) => value));
    const fresh = [...first.secrets.values()].filter(({ isSought, value }) => isSought && !values.has(value));
    return fresh.length === 0 ? first : replace(engine, body, [...known, ...fresh.slice(0, MOST_NEWLY_SOUGHT)]);
  } catch (error) {
    if (error instanceof RespoolError) throw error;
    // Its message may quote the text.
    const reason = error instanceof Error ? error.name : "an error";
    const hint =
      'Nothing was recorded. To record it unsearched, set `"secrets": {"redact": false}` in the home\'s config.json, and run `respool stop`.';
    throw new RespoolError("REDACTION_FAILED", `The search for secrets failed with ${reason}.`, hint);
  }
}

function replace<Body extends object>(
  { config, store }: Engine,
  original: Body,
  known: readonly Secret[],
): Redacted<Body> | undefined {
  const places: Places = {};
  const byValue = new Map<string, Secret>();
  const secretOf = ({ kind, value }: Found): Secret => {
    const secret = byValue.get(value) ?? {
      placeholder: placeholderOf(kind, store.secrets.keyed(`value ${value}`)),
      kind,
      value,
      isSought: kind !== "private-key" && isDistinctive(value),
    };
    byValue.set(value, secret);
    return secret;
  };
  const body = editTexts(original, (text, name) => {
    const spans = findSecrets(text, config.secrets.allow, known);
    if (spans.length === 0) return text;
    let [edited, from] = ["", 0];
    places[name] = spans.map((found): Place => {
      const { placeholder, value } = secretOf(found);
      const written = text.slice(found.start, found.end);
      const offset = edited.length + found.start - from;
      edited += text.slice(from, found.start) + placeholder;
      from = found.end;
      return written === value ? [offset, placeholder] : [offset, placeholder, written];
    });
    return edited + text.slice(from);
  });
  if (byValue.size === 0) return undefined;
  return { body, places, secrets: new Map([...byValue.values()].map((secret) => [secret.placeholder, secret])) };
}

/** Whether a copy of it is unlikely to be anything else: a word, a number, or what stands between JSON's strings. */
function isDistinctive(value: string): boolean {
  if (value.length < 8 || value.length > 400 || /^[A-Z]?[a-z]+$|^[A-Z]+$|^[\d.eE+-]+$/.test(value)) return false;
  return !(/[\s,:[\]{}]/.test(value) && /^[\s,:[\]{}\d.E+aeflnrstu-]+$/.test(value));
}
