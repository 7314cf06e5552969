// What `verify` and its repairs need. The daemon loads none of it before then.
export type { DocumentDesk } from "../session-documents.ts";
export { PeerSearch } from "./peer-search.ts";
export { refetch } from "./refetch.ts";
export { remakeDocument } from "./remake.ts";
