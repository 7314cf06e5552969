import { z } from "zod";

/** Text that a model API takes as a block of its own. */
export const someText = z.string().regex(/\S/, "empty text");

export const jsonObjectText = z.string().refine((text) => {
  try {
    return z.record(z.string(), z.unknown()).safeParse(JSON.parse(text)).success;
  } catch {
    return false;
  }
}, "arguments are not a JSON object in a string");

/** What a format's messages mean for the pairing of calls and results, in order. */
export type Step =
  | { kind: "reply"; calls: string[] }
  | { kind: "result"; id: string }
  /** Anything else that a model reads. */
  | { kind: "other" };

/** Each call has an id of its own, and exactly one result before anything else is said. */
export function pairingFaults(steps: Step[]) {
  const [faults, used, open] = [[] as string[], new Set<string>(), new Set<string>()];
  for (const step of [...steps, { kind: "other" } as const]) {
    if (step.kind === "result") {
      if (!open.delete(step.id)) faults.push(`result ${step.id} answers no open call`);
      continue;
    }
    for (const id of open) faults.push(`call ${id} is not answered next`);
    open.clear();
    for (const id of step.kind === "reply" ? step.calls : []) {
      if (used.has(id)) faults.push(`id ${id} is repeated`);
      used.add(id);
      open.add(id);
    }
  }
  return faults;
}

export function hasLoneSurrogate(value: unknown): boolean {
  if (typeof value === "string") return /\p{Surrogate}/u.test(value);
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(hasLoneSurrogate);
}

/** The faults of `value`'s shape or, if it has none, those that `check` finds. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, check: (parsed: T) => string[]) {
  const parsed = schema.safeParse(value);
  return parsed.success ? check(parsed.data) : [`bad shape: ${JSON.stringify(parsed.error.issues)}`];
}
