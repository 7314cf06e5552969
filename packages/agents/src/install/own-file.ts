/** A file of ours starts with this, so that one of the user's is never replaced. */
export const OWN_FILE = "// Written by `respool install`.";
