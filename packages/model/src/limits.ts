const [KiB, MiB, GiB] = [2 ** 10, 2 ** 20, 2 ** 30];

/**
 * What Respool refuses, all of it far above real use. `docs/security.md` has a row for each. Those of an op decide its
 * validity, so every replica must agree on them: changing one changes the op format.
 */
export const LIMITS = {
  // Any JSON from outside.
  /** Far below what overflows the stack of `JSON.stringify`. */
  nesting: 256,
  /** Parsed, an empty object takes twenty times its text. */
  jsonValues: 10_000_000,

  // Ops.
  /** Below the longest string that any runtime allows. */
  opBody: 256 * MiB,
  parents: 256,
  name: 200,
  path: 4096,
  ref: 1000,

  // Requests.
  requestBody: 64 * MiB,
  refusalsAtOnce: 2000,
  refusalsPerSecond: 100,
  strangers: 256,

  // Peers.
  /** Our own frames stay under a megabyte or so. A stock client's single change may be larger. */
  frame: 64 * MiB,
  frameValues: 300_000,
  /** Less than a frame, so that any change that was taken can be passed on. */
  inflatedChanges: 60 * MiB,
  changeRows: 1_000_000,
  waitingOps: 100_000,
  waitingBytes: 128 * MiB,
  connectionsPerInvite: 64,
  peersPerInvite: 256,
  invitation: 64 * KiB,
  inviteSeconds: 10 * 366 * 86_400,

  // Content.
  /** Larger content is stored in chunks, and never needs to be in memory at once. */
  wholeObject: 256 * KiB,
  chunkedObject: 16 * GiB,
  /** The least that an object's chunks and pages may average. Ours are at least twice that. */
  bytesPerPart: 2 * KiB,
  repeatedEntries: 1_000_000,
  group: MiB,
  archiveRecord: 128 * MiB,
  transcriptRecord: 128 * MiB,
  /** An ignore rule becomes a regular expression, whose time grows as a power of the number of `**`. */
  ruleBytes: 4096,
  ruleGlobstars: 4,
} as const;
