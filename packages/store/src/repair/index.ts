// What `verify` and its repairs need. The daemon loads none of it before then.
export { tryLock } from "../database.ts";
export { Aside } from "./aside.ts";
export { type Copies, checkCopies, type PackFault } from "./check-copies.ts";
export { type DiskMap, Ledger } from "./ledger.ts";
export { dropDamagedRows, mendPack } from "./mend-copies.ts";
export { lostPartsOf, readsBack, sumOfList, unlessLost } from "./read-back.ts";
export { offerList, type Rescue, type Source, sieveFor } from "./rescue.ts";
export { hasDamagedStats, Rows, removeCapture } from "./rows.ts";
export { type Salvaged, salvage } from "./salvage.ts";
export { listSessions, unlistedSessions } from "./session-rows.ts";
export { fromOtherCopies, fromPacksAside } from "./spare-copies.ts";
