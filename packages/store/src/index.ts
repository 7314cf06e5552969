export { tryLock } from "./database.ts";
export type { DocumentRow } from "./documents.ts";
export type { CaptureRow, CheckoutRow, FolderRow } from "./folders.ts";
export { type Branch, Log, sessionIdOf } from "./log.ts";
export { MAX_WHOLE_OBJECT, type ObjectStore } from "./object-store.ts";
export { STORE_FORMAT } from "./schema.ts";
export { Store } from "./store.ts";
export { type Progress, Work } from "./work.ts";
