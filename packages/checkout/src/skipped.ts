/** A path that is left as it is, and why. */
export interface Skipped {
  path: string;
  reason: string;
  hint?: string;
}
