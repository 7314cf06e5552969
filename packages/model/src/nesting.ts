/** Far beyond any real tool input, and far below what overflows the stack of `JSON.stringify`. */
export const MAX_NESTING = 256;

/** Whether parsed JSON nests deeper than `MAX_NESTING`. */
export function isTooDeep(value: unknown, depth = 1): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > MAX_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
