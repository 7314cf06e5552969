export * from "./common.ts";
export * from "./conversation.ts";
export * from "./daemon.ts";
export * from "./move.ts";
export * from "./read.ts";
export * from "./record.ts";
export * from "./sessions.ts";
export * from "./share.ts";
