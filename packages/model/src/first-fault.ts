import { z } from "zod";

/** Zod's types leave this option out, though its own `validate` uses it. */
const STOP_EARLY = { abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>;

/** `safeParse` that stops at the first fault. Zod would describe each of a million bad items, in gigabytes. */
export function parseToFirstFault<T>(schema: z.ZodType<T>, value: unknown): z.ZodSafeParseResult<T> {
  return schema.safeParse(value, STOP_EARLY);
}

/** A list for `parseToFirstFault`, which in a plain one goes on past an item that has the right type and a wrong value. */
export function listOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(
    item.check(({ issues, value }) => {
      if (issues.length > 0) issues.push({ code: "custom", input: value, continue: false });
    }),
  );
}
