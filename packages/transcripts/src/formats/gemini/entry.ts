import type { Json } from "../../json.ts";

/** A message of a chat log, a move back, or bookkeeping. */
export interface Entry {
  records: string[];
  id?: unknown;
  /** The message as it now stands, until its steps are made. */
  row?: Json;
  /** See `gistOf`. */
  gist?: string;
  back?: { to?: Entry; line: number };
  /** It is a summary of all before `keepFrom`. */
  compacts?: { keepFrom?: Entry };
  /** It says nothing new, and stands where `original` does. */
  repeats?: { original?: Entry };
  /** Gemini has moved it to before messages that were written earlier. */
  isAstray?: boolean;
  /** A reply whose steps were made before its results came. They then get an entry of their own. */
  isOpen?: boolean;
  results?: Entry;
  onlyResults?: boolean;
  /** Its first and last steps. */
  first?: number;
  step?: number;
}
