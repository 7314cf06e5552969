import type * as api from "./api/index.ts";
import type { CallOptions, Connection } from "./connection.ts";
import { readBytes, readEvents } from "./transport.ts";

/** Sent with every call, unless the call says otherwise. */
export interface SessionDefaults extends api.Where {
  author?: string;
}

/** One session's routes. Each method has the name of its command. */
export class SessionClient {
  readonly id: string;
  readonly #connection: Connection;
  readonly #where: api.Where;
  readonly #author: string | undefined;

  constructor(connection: Connection, id: string, { author, ...where }: SessionDefaults = {}) {
    this.id = id;
    this.#connection = connection;
    this.#where = where;
    this.#author = author;
  }

  /** Captures pending file changes, then appends a message. */
  append(body: api.MessageBody, options?: CallOptions): Promise<api.MessageReply> {
    return this.#act("messages", body, options);
  }

  /** Captures, then takes a snapshot. */
  checkpoint(body: api.CheckpointBody = {}, options?: CallOptions): Promise<api.CheckpointReply> {
    return this.#act("checkpoints", body, options);
  }

  /** Changes files by a diff or by their new contents, on disk too. */
  patch(body: api.PatchBody, options?: CallOptions): Promise<api.PatchReply> {
    return this.#act("patches", body, options);
  }

  /** Credits file changes to this author until the lease is released or expires. */
  lease(body: api.LeaseBody = {}, options?: CallOptions): Promise<api.LeaseReply> {
    return this.#act("leases", body, options);
  }

  renew(lease: string, body: api.RenewBody = {}, options?: CallOptions): Promise<api.LeaseReply> {
    return this.#call("PUT", `leases/${encodeURIComponent(lease)}`, {}, options, body);
  }

  release(lease: string, options?: CallOptions): Promise<api.ReleaseReply> {
    return this.#call("DELETE", `leases/${encodeURIComponent(lease)}`, {}, options);
  }

  /** Moves chat and files to a point together. */
  rewind(body: api.RewindBody, options?: CallOptions): Promise<api.RewindReply> {
    return this.#act("rewind", body, options);
  }

  undo(body: api.UndoBody = {}, options?: CallOptions): Promise<api.UndoReply> {
    return this.#act("undo", body, options);
  }

  redo(body: api.UndoBody = {}, options?: CallOptions): Promise<api.UndoReply> {
    return this.#act("redo", body, options);
  }

  /** Writes a point's files into a new or empty folder. */
  materialize(body: api.MaterializeBody, options?: CallOptions): Promise<api.MaterializeReply> {
    return this.#call("POST", "materialize", {}, options, body);
  }

  /** Makes an invite. */
  share(body: api.ShareBody = {}, options?: CallOptions): Promise<api.ShareReply> {
    return this.#act("invites", body, options);
  }

  invites(options?: CallOptions): Promise<api.InvitesReply> {
    return this.#call("GET", "invites", {}, options);
  }

  revoke(invite: string, options?: CallOptions): Promise<api.RemovedReply> {
    return this.#call("DELETE", `invites/${encodeURIComponent(invite)}`, {}, options);
  }

  forgetPeer(peer: string, options?: CallOptions): Promise<api.RemovedReply> {
    return this.#call("DELETE", `peers/${encodeURIComponent(peer)}`, {}, options);
  }

  /** Captures, exchanges and applies. It resolves only once each connected peer holds everything. */
  sync(body: api.SyncBody = {}, options?: CallOptions): Promise<api.SyncReply> {
    return this.#act("sync", body, options);
  }

  resolve(body: api.ResolveBody, options?: CallOptions): Promise<api.ResolveReply> {
    return this.#act("resolve", body, options);
  }

  status(options?: CallOptions): Promise<api.StatusReply> {
    return this.#call("GET", "status", {}, options);
  }

  /** One page of ops, newest first. */
  log(query: api.OpsQuery = {}, options?: CallOptions): Promise<api.OpsReply> {
    return this.#call("GET", "ops", query, options);
  }

  show(ref: string, options?: CallOptions): Promise<api.ShowReply> {
    return this.#call("GET", `ops/${encodeURIComponent(ref)}`, {}, options);
  }

  diff(query: api.DiffQuery = {}, options?: CallOptions): Promise<api.DiffReply> {
    return this.#call("GET", "diff", query, options);
  }

  context(query: api.ContextQuery = {}, options?: CallOptions): Promise<api.ContextReply> {
    return this.#call("GET", "context", query, options);
  }

  /** One page of a point's entries. */
  tree(query: api.TreeQuery = {}, options?: CallOptions): Promise<api.TreeReply> {
    return this.#call("GET", "tree", query, options);
  }

  /** One file's bytes at a point. A symlink gives its target. */
  async file(path: string, query: api.AtQuery = {}, options?: CallOptions): Promise<Uint8Array> {
    return readBytes(await this.#open(`files/${path.split("/").map(encodeURIComponent).join("/")}`, query, options));
  }

  async object(hash: string, options?: CallOptions): Promise<Uint8Array> {
    return readBytes(await this.#open(`objects/${encodeURIComponent(hash)}`, {}, options));
  }

  /** Resolves once subscribed, then yields ops as they arrive. Pass the last one seen as `after` to resume with no gap. */
  async events(query: api.EventsQuery = {}, options?: CallOptions): Promise<AsyncGenerator<api.OpSummary>> {
    const body = await this.#open("events", query, options);
    return (async function* (): AsyncGenerator<api.OpSummary> {
      for await (const data of readEvents(body)) yield JSON.parse(data) as api.OpSummary;
    })();
  }

  #act<T>(route: string, body: { author?: string }, options?: CallOptions): Promise<T> {
    return this.#call("POST", route, {}, options, { ...body, author: body.author ?? this.#author });
  }

  #call<T>(method: string, route: string, query: object, options?: CallOptions, body?: object): Promise<T> {
    return this.#connection.json(method, this.#path(route), { ...options, query: { ...this.#where, ...query }, body });
  }

  #open(route: string, query: object, options?: CallOptions): Promise<AsyncIterable<Uint8Array>> {
    return this.#connection.open("GET", this.#path(route), { ...options, query: { ...this.#where, ...query } });
  }

  #path(route: string): string {
    return `/v1/sessions/${encodeURIComponent(this.id)}/${route}`;
  }
}
