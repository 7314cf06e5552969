// What a worker thread may use. Nothing here loads SQLite.
export type { Encoded } from "../object-codec.ts";
export { MAX_WHOLE_OBJECT, type ObjectWriter } from "../object-writer.ts";
export { PackReader } from "./pack-reader.ts";
export type { PackList } from "./pack-set.ts";
export { type Packed, PackWriter } from "./pack-writer.ts";
