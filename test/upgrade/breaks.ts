import { isDeepStrictEqual } from "node:util";

/** The part of JSON Schema that the interfaces are compared in. `takes` and `gives` make it something to call. */
export interface Shape {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Shape[];
  oneOf?: Shape[];
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: Shape | boolean;
  items?: Shape;
  takes?: Shape;
  gives?: Shape;
  [keyword: string]: unknown;
}

/** Whether a program hands the value to Respool, or gets it. */
export type Flow = "in" | "out";

const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];

/**
 * How a program written for `old` could fail with `now`. What goes in may only widen. What comes out keeps every field
 * and value, and may gain fields, and new values of a type that it had: a program must expect a new error code.
 */
export function breaks(old: Shape, now: Shape, flow: Flow, at: string): string[] {
  const [before, after] = [variants(old), variants(now)];
  if (before.some(isAnything))
    return flow === "out" || after.some(isAnything) ? [] : [`${at} no longer takes anything`];
  if (after.some(isAnything)) return flow === "in" ? [] : [`${at} may now be anything`];

  const lost = before.flatMap((variant) => {
    const heirs = after.filter((other) => covers(other, variant)).map((other) => differences(variant, other, flow, at));
    return heirs.sort((a, b) => a.length - b.length)[0] ?? [`${at} can no longer be ${nameOf(variant)}`];
  });
  const strangers = flow === "out" ? after.filter(({ type }) => !before.some((other) => other.type === type)) : [];
  return [...lost, ...strangers.map((variant) => `${at} may now be ${nameOf(variant)}`)];
}

/** The alternatives of a shape, each with one type and at most one value. */
function variants(shape: Shape): Shape[] {
  const { anyOf, oneOf, enum: values, ...rest } = shape;
  const alternatives = anyOf ?? oneOf;
  if (alternatives) return alternatives.flatMap((alternative) => variants({ ...rest, ...alternative }));
  if (values) return values.map((value) => ({ ...rest, type: typeof value, const: value }));
  return Array.isArray(rest.type) ? rest.type.map((type) => ({ ...rest, type })) : [rest];
}

const isAnything = (shape: Shape) => shape.type === undefined;

const nameOf = (shape: Shape) => ("const" in shape ? JSON.stringify(shape.const) : String(shape.type));

function covers(now: Shape, old: Shape) {
  const isSameType = now.type === old.type || (now.type === "number" && old.type === "integer");
  return isSameType && (!("const" in now) || now.const === old.const);
}

function differences(old: Shape, now: Shape, flow: Flow, at: string): string[] {
  const within = (key: "items" | "additionalProperties" | "takes" | "gives", way: Flow, name: string) => {
    const [before, after] = [old[key], now[key]];
    if (typeof before !== "object") return [];
    return typeof after === "object" ? breaks(before, after, way, at + name) : [`${at + name} is gone`];
  };
  return [
    ...fieldDifferences(old, now, flow, at),
    ...within("items", flow, "[]"),
    ...within("additionalProperties", flow, "[key]"),
    ...within("takes", flow === "in" ? "out" : "in", "(…)"),
    ...within("gives", flow, "()"),
    ...(flow === "in" ? tightenings(old, now).map((keyword) => `${at} has another ${keyword}`) : []),
  ];
}

function fieldDifferences(old: Shape, now: Shape, flow: Flow, at: string): string[] {
  const fields = Object.entries(old.properties ?? {}).flatMap(([name, field]) => {
    const heir = now.properties?.[name];
    return heir ? breaks(field, heir, flow, `${at}.${name}`) : [`${at}.${name} is gone`];
  });
  const [needed, given] = flow === "in" ? [now, old] : [old, now];
  const unmet = (needed.required ?? []).filter((name) => !given.required?.includes(name) && now.properties?.[name]);
  return [...fields, ...unmet.map((name) => `${at}.${name} ${flow === "in" ? "is now required" : "may be absent"}`)];
}

function tightenings(old: Shape, now: Shape): string[] {
  return [
    ...UPPER_BOUNDS.filter((bound) => Number(now[bound] ?? Infinity) < Number(old[bound] ?? Infinity)),
    ...LOWER_BOUNDS.filter((bound) => Number(now[bound] ?? -Infinity) > Number(old[bound] ?? -Infinity)),
    ...["pattern", "format"].filter((rule) => rule in now && now[rule] !== old[rule]),
    ...("default" in old && !isDeepStrictEqual(now.default, old.default) ? ["default"] : []),
  ];
}

/** An object of which every field is always there. */
export function whole(properties: Record<string, Shape>): Shape {
  return { type: "object", properties, required: Object.keys(properties) };
}

/** An object of these fields, each with whether it is required. */
export function fields(list: [name: string, shape: Shape, isRequired: boolean][]): Shape {
  const properties = Object.fromEntries(list.map(([name, shape]) => [name, shape]));
  return { type: "object", properties, required: list.flatMap(([name, , isRequired]) => (isRequired ? [name] : [])) };
}

export function callable(takes: Shape, gives: Shape = {}): Shape {
  return { type: "function", takes, gives };
}
