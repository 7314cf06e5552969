export type { Block, Conflict, Entry, Role } from "@respool/model";
export { type ErrorCode, type Failure, RespoolError } from "@respool/model/errors";
export type * from "./api/types.ts";
export { Client } from "./client.ts";
export { type ConnectOptions, connect, findDaemon, stopDaemon } from "./connect.ts";
export type { CallOptions, ConnectionOptions } from "./connection.ts";
export { type DaemonInfo, defaultHome } from "./home.ts";
export { SessionClient, type SessionDefaults } from "./session-client.ts";
export type { HttpReply, HttpRequest, Transport } from "./transport.ts";
