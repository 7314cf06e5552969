// The part of the SDK that needs nothing of Node's.
export type { Block, Conflict, Entry, Role } from "@respool/model";
export { type ErrorCode, type Failure, RespoolError } from "@respool/model/errors";
export type * from "./api/types.ts";
export { Client } from "./client.ts";
export type { CallOptions, ConnectionOptions } from "./connection.ts";
export { SessionClient, type SessionDefaults } from "./session-client.ts";
export type { HttpReply, HttpRequest, Transport } from "./transport.ts";
