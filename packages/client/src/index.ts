export * from "./browser.ts";
export { type ConnectOptions, connect, findDaemon, stopDaemon } from "./connect.ts";
export { type DaemonInfo, defaultHome } from "./home.ts";
