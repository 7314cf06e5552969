/** A file as git records it: its bytes as Latin-1, and its mode in octal. */
export interface Blob {
  text: string;
  mode: "100644" | "100755" | "120000";
}

export type Files = Map<string, Blob>;

/** One merge, with the outcome that git gave it. */
export interface Case {
  name: string;
  base: Files;
  ours: Files;
  theirs: Files;
  /** `undefined` if git found a conflict. */
  merged: Files | undefined;
}
