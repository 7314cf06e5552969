/** Every failure that Respool reports, with its HTTP status. `docs/errors.md` explains each. */
export const ERROR_STATUS = {
  USAGE: 400,
  BAD_REQUEST: 400,
  BAD_PATH: 400,
  BAD_PATCH: 400,
  BAD_INVITE: 400,
  BAD_RANGE: 400,
  BAD_PLAN: 400,
  BAD_TRANSCRIPT: 400,
  BAD_ARCHIVE: 400,
  AMBIGUOUS_REF: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  BAD_HUB_TOKEN: 403,
  NOT_FOUND: 404,
  NO_CHECKOUT: 404,
  UNKNOWN_SESSION: 404,
  UNKNOWN_BRANCH: 404,
  UNKNOWN_REF: 404,
  UNKNOWN_LEASE: 404,
  UNKNOWN_TASK: 404,
  UNKNOWN_GUARD: 404,
  UNKNOWN_WORKTREE: 404,
  AMBIGUOUS_SESSION: 409,
  AMBIGUOUS_CHECKOUT: 409,
  HEAD_MOVED: 409,
  OTHERS_WORK: 409,
  GIT_MOVED: 409,
  NO_REPOSITORY: 409,
  IN_THE_WAY: 409,
  FILE_CHANGED: 409,
  FOLDER_MISSING: 409,
  FOLDER_MOVED: 409,
  FOLDER_REPLACED: 409,
  FOLDER_NOT_EMPTY: 409,
  UNSAFE_FOLDER: 409,
  UNCAPTURED_FILES: 409,
  WORKTREE_BUSY: 409,
  SESSION_IN_USE: 409,
  BRANCH_EXISTS: 409,
  BRANCH_IN_USE: 409,
  TASK_ENDED: 409,
  PROTECTED: 409,
  NOT_APPROVED: 409,
  OWN_WORK: 409,
  GUARD_FAILED: 409,
  BISECT_FAILED: 409,
  NO_CONFLICT: 409,
  FOLDER_SHARED: 409,
  SECRETS_FOUND: 409,
  READ_ONLY: 409,
  PAUSED: 409,
  PATCH_FAILED: 409,
  ROWS_MISSING: 409,
  NOTHING_TO_UNDO: 409,
  NOTHING_TO_REDO: 409,
  UPGRADE_NEEDED: 409,
  CONTENT_ABSENT: 410,
  TOO_LARGE: 413,
  QUOTA_EXCEEDED: 413,
  KEY_REUSED: 422,
  RATE_LIMITED: 429,
  CANCELLED: 499,
  INTERNAL: 500,
  OBJECT_MISSING: 500,
  STORE_DAMAGED: 500,
  STORE_FAILED: 500,
  READ_FAILED: 500,
  WRITE_FAILED: 500,
  REDACTION_FAILED: 500,
  BAD_CONFIG: 500,
  HOME_UNWRITABLE: 500,
  PORT_IN_USE: 500,
  ALREADY_RUNNING: 500,
  PEER_FAILED: 502,
  AGENT_FAILED: 502,
  GIT_FAILED: 502,
  SUMMARISER_FAILED: 502,
  DAEMON_UNREACHABLE: 503,
  HUB_UNAVAILABLE: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** A failure as it crosses HTTP and `--json`. */
export interface Failure {
  code: ErrorCode;
  message: string;
  /** What to do next. */
  hint: string;
}

/** A failure with a kind, a cause, and a hint that names the next step. */
export class RespoolError extends Error implements Failure {
  override readonly name = "RespoolError";
  readonly code: ErrorCode;
  readonly hint: string;
  /** The name that was not found, for a caller that can give a better hint. */
  readonly subject?: string;

  constructor(code: ErrorCode, message: string, hint: string, options?: ErrorOptions & { subject?: string }) {
    super(message, options);
    this.subject = options?.subject;
    this.code = code;
    this.hint = hint;
  }

  toJSON(): Failure {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

/** The hint of every error that meets damage in the store. */
export const REPAIR_HINT = "Run `respool verify --repair`, which says what is affected and mends what it can.";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const DISK_ERRORS = /^E(NOSPC|DQUOT|FBIG|IO|ACCES|PERM|ROFS)$/;
const NOT_ON_FILES = /^(spawn|kill|bind|listen|connect)/;
const READS = /stat|read|scandir|access|realpath/;

/** What a disk refused is no fault of Respool's, wherever it was met. */
export function toRespoolError(error: unknown): RespoolError {
  if (error instanceof RespoolError) return error;
  const call = error instanceof Error && "syscall" in error ? `${error.syscall}` : undefined;
  if (call && DISK_ERRORS.test(systemCode(error) ?? "") && !NOT_ON_FILES.test(call)) {
    const hint = "Check the permissions there, and that the disk is sound and has room, then try again.";
    const code = READS.test(call) ? "READ_FAILED" : "WRITE_FAILED";
    return new RespoolError(code, `${messageOf(error)}.`, hint, { cause: error });
  }
  return new RespoolError("INTERNAL", messageOf(error), "Run `respool doctor`, and see daemon.log in the home.", {
    cause: error,
  });
}

/** Joins names for a message, cutting a long list short. */
export function listed(names: readonly string[], most = 3): string {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** A number of bytes for a message, in decimal units. */
export function sized(size: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, size)) / 3));
  return `${(size / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}
