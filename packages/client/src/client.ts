import type * as api from "./api/index.ts";
import { type CallOptions, Connection, type ConnectionOptions } from "./connection.ts";
import { SessionClient, type SessionDefaults } from "./session-client.ts";

/** A daemon's HTTP API. Every failure is a `RespoolError`. */
export class Client {
  readonly #connection: Connection;

  constructor(options: ConnectionOptions) {
    this.#connection = new Connection(options);
  }

  get url(): string {
    return this.#connection.url;
  }

  /** Starts a session, recording `dir` if one is given. */
  init(body: api.StartBody = {}, options?: CallOptions): Promise<api.StartReply> {
    return this.#connection.json("POST", "/v1/sessions", { ...options, body });
  }

  /** Goes on recording a folder that was moved or replaced. */
  relocate(body: api.RelocateBody, options?: CallOptions): Promise<api.RelocateReply> {
    return this.#connection.json("POST", "/v1/relocate", { ...options, body });
  }

  /** Attaches a folder to a shared session, and follows it live. */
  join(body: api.JoinBody, options?: CallOptions): Promise<api.JoinReply> {
    return this.#connection.json("POST", "/v1/join", { ...options, body });
  }

  /** Makes a session of a transcript, or adds what is new to the one made before. */
  import(body: api.ImportBody, options?: CallOptions): Promise<api.ImportReply> {
    return this.#connection.json("POST", "/v1/import", { ...options, body });
  }

  /** Reports one moment of a running agent, whose conversation is recorded in a session. */
  record(body: api.RecordBody, options?: CallOptions): Promise<api.RecordReply> {
    return this.#connection.json("POST", "/v1/recordings", { ...options, body });
  }

  /** Agents' conversations, most recently heard from first. */
  recordings(query: api.RecordingsQuery = {}, options?: CallOptions): Promise<api.RecordingsReply> {
    return this.#connection.json("GET", "/v1/recordings", { ...options, query });
  }

  /** A session by its id, a unique prefix of it, or `current`: the most recently active one in the folder of `cwd`. */
  session(id: string, defaults?: SessionDefaults): SessionClient {
    return new SessionClient(this.#connection, id, defaults);
  }

  /** One page of sessions, most recently active first. */
  sessions(query: api.SessionsQuery = {}, options?: CallOptions): Promise<api.SessionsReply> {
    return this.#connection.json("GET", "/v1/sessions", { ...options, query });
  }

  /** Removes a session for good. No file in a checkout is touched. */
  removeSession(id: string, query: api.RemoveSessionQuery = {}, options?: CallOptions): Promise<api.RemovedSession> {
    return this.#connection.json("DELETE", `/v1/sessions/${encodeURIComponent(id)}`, { ...options, query });
  }

  /** Brings in a session that `archive` wrote. */
  restore(body: api.RestoreBody, options?: CallOptions): Promise<api.RestoreReply> {
    return this.#connection.json("POST", "/v1/restore", { ...options, body });
  }

  /** Removes sessions by age or size. */
  prune(body: api.PruneBody = {}, options?: CallOptions): Promise<api.PruneReply> {
    return this.#connection.json("POST", "/v1/prune", { ...options, body });
  }

  /** The store against its budget. It also brings the sizes that `sessions` gives up to date. */
  storage(query: api.StorageQuery = {}, options?: CallOptions): Promise<api.StorageReply> {
    return this.#connection.json("GET", "/v1/storage", { ...options, query });
  }

  verify(body: api.VerifyBody = {}, options?: CallOptions): Promise<api.VerifyReply> {
    return this.#connection.json("POST", "/v1/verify", { ...options, body });
  }

  /** Repacks the store, drops what no session reaches, and gives the space back. */
  gc(body: api.GcBody = {}, options?: CallOptions): Promise<api.GcReply> {
    return this.#connection.json("POST", "/v1/gc", { ...options, body });
  }

  /** Makes a link to the timeline, which logs in once. */
  ui(body: api.LinkBody = {}, options?: CallOptions): Promise<api.LinkReply> {
    return this.#connection.json("POST", "/v1/links", { ...options, body });
  }

  /** Spends a link's code, which must be this client's token, on a token for the page. */
  logIn(options?: CallOptions): Promise<api.LoginReply> {
    return this.#connection.json("POST", "/v1/login", { ...options, body: {} });
  }

  doctor(options?: CallOptions): Promise<api.DoctorReply> {
    return this.#connection.json("GET", "/v1/doctor", options);
  }

  health(options?: CallOptions): Promise<api.HealthReply> {
    return this.#connection.json("GET", "/health", options);
  }

  /** Asks the daemon to end. `stopDaemon` also waits until it has. */
  stop(options?: CallOptions): Promise<api.StopReply> {
    return this.#connection.json("POST", "/v1/stop", { ...options, body: {} });
  }
}
