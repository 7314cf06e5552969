import { RespoolError } from "@respool/model/errors";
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

  /** Takes back just some file changes, and keeps later ones. */
  revert(body: api.RevertBody, options?: CallOptions): Promise<api.RevertReply> {
    return this.#act("revert", body, options);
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

  /** Writes the whole session to one file, which `Client.restore` reads. */
  archive(body: api.ArchiveBody, options?: CallOptions): Promise<api.ArchiveReply> {
    return this.#call("POST", "archive", {}, options, body);
  }

  /** Captures, and creates a branch. The checkout stays where it is. */
  branch(body: api.BranchBody, options?: CallOptions): Promise<api.BranchReply> {
    return this.#act("branches", body, options);
  }

  branches(options?: CallOptions): Promise<api.BranchesReply> {
    return this.#call("GET", "branches", {}, options);
  }

  deleteBranch(name: string, options?: CallOptions): Promise<api.DeleteBranchReply> {
    return this.#call("DELETE", `branches/${encodeURIComponent(name)}`, { author: this.#author }, options);
  }

  switch(body: api.SwitchBody, options?: CallOptions): Promise<api.SwitchReply> {
    return this.#act("switch", body, options);
  }

  merge(body: api.MergeBody, options?: CallOptions): Promise<api.RewriteReply> {
    return this.#act("merge", body, options);
  }

  /** Captures a branch, and gives its diff, prompts, guard results, conflicts and approval. */
  review(body: api.ReviewBody, options?: CallOptions): Promise<api.ReviewReply> {
    return this.#act("review", body, options);
  }

  approve(body: api.ApproveBody, options?: CallOptions): Promise<api.ApproveReply> {
    return this.#act("approve", body, options);
  }

  /** Takes a branch and its worktree away. `undo` brings the branch back. */
  discard(body: api.DiscardBody, options?: CallOptions): Promise<api.DiscardReply> {
    return this.#act("discard", body, options);
  }

  protect(body: api.ProtectBody, options?: CallOptions): Promise<api.ProtectReply> {
    return this.#act("protect", body, options);
  }

  addGuard(body: api.GuardBody, options?: CallOptions): Promise<api.Guard> {
    return this.#call("POST", "guards", {}, options, body);
  }

  guards(options?: CallOptions): Promise<api.GuardsReply> {
    return this.#call("GET", "guards", {}, options);
  }

  removeGuard(name: string, options?: CallOptions): Promise<api.Guard> {
    return this.#call("DELETE", `guards/${encodeURIComponent(name)}`, {}, options);
  }

  /** Finds the first change at which a command fails. The daemon runs it, in a scratch folder. */
  bisect(body: api.BisectBody, options?: CallOptions): Promise<api.BisectReply> {
    return this.#call("POST", "bisect", {}, options, body);
  }

  /** The plan for `rebase` that keeps every message after `from`. */
  plan(query: api.PlanQuery, options?: CallOptions): Promise<api.PlanReply> {
    return this.#call("GET", "plan", query, options);
  }

  rebase(body: api.RebaseBody, options?: CallOptions): Promise<api.RewriteReply> {
    return this.#act("rebase", body, options);
  }

  pick(body: api.PickBody, options?: CallOptions): Promise<api.RewriteReply> {
    return this.#act("pick", body, options);
  }

  compact(body: api.CompactBody, options?: CallOptions): Promise<api.CompactReply> {
    return this.#act("compact", body, options);
  }

  drop(body: api.DropBody, options?: CallOptions): Promise<api.DropReply> {
    return this.#act("drop", body, options);
  }

  pin(body: api.PinBody, options?: CallOptions): Promise<api.PinReply> {
    return this.#act("pin", body, options);
  }

  unpin(body: api.PinBody, options?: CallOptions): Promise<api.PinReply> {
    return this.#act("unpin", body, options);
  }

  /** Where the conversation's tokens go. */
  stats(query: api.StatsQuery = {}, options?: CallOptions): Promise<api.StatsReply> {
    return this.#call("GET", "stats", query, options);
  }

  /** Forks a branch for background work. */
  startTask(body: api.StartTaskBody = {}, options?: CallOptions): Promise<api.TaskReply> {
    return this.#act("tasks", body, options);
  }

  /** Ends a task, named by its name, branch or id, and delivers its result to the parent. */
  finishTask(task: string, body: api.FinishTaskBody = {}, options?: CallOptions): Promise<api.TaskReply> {
    return this.#act(`tasks/${encodeURIComponent(task)}/finish`, body, options);
  }

  tasks(options?: CallOptions): Promise<api.TasksReply> {
    return this.#call("GET", "tasks", {}, options);
  }

  /** Waits on the event stream until a task has ended, here or on any peer. `show(task.result)` then gives its message. */
  async waitForTask(name: string, options?: CallOptions): Promise<api.Task> {
    const [newest] = (await this.log({ all: true, limit: 1 }, options)).ops;
    const find = async (): Promise<api.Task> => {
      const task = (await this.tasks(options)).tasks.findLast((known) =>
        [known.name, known.branch, known.id].includes(name),
      );
      if (!task)
        throw new RespoolError("UNKNOWN_TASK", `There is no task "${name}".`, "`respool task list` shows the tasks.");
      return task;
    };
    const task = await find();
    if (task.state !== "running") return task;
    for await (const op of await this.events({ after: newest?.id }, options))
      if (op.task?.id === task.id && op.task.outcome) return find();
    throw new RespoolError("DAEMON_UNREACHABLE", "The daemon stopped before the task ended.", "Wait for it again.");
  }

  /** Captures, and checks the branch `agent/<name>` out in a folder of its own. */
  addWorktree(body: api.AddWorktreeBody, options?: CallOptions): Promise<api.AddWorktreeReply> {
    return this.#act("worktrees", body, options);
  }

  worktrees(options?: CallOptions): Promise<api.WorktreesReply> {
    return this.#call("GET", "worktrees", {}, options);
  }

  /** Captures a worktree, and deletes its folder. Only with `force` does that take ignored and skipped files too. */
  removeWorktree(
    name: string,
    query: { force?: boolean } = {},
    options?: CallOptions,
  ): Promise<api.RemoveWorktreeReply> {
    return this.#call("DELETE", `worktrees/${encodeURIComponent(name)}`, query, options);
  }

  /** Makes an invite. */
  share(body: api.ShareBody = {}, options?: CallOptions): Promise<api.ShareReply> {
    return this.#act("invites", body, options);
  }

  /** Captures, and lists the files in the whole history that look like secrets and have not been allowed. */
  screen(body: api.ScreenBody = {}, options?: CallOptions): Promise<api.HeldReply> {
    return this.#act("screen", body, options);
  }

  /** Lets peers have files that are held back. It makes no invite. */
  allow(body: api.AllowBody, options?: CallOptions): Promise<api.HeldReply> {
    return this.#act("allow", body, options);
  }

  /** Erases every version of a file from the store. It cannot be undone. */
  purge(body: api.PurgeBody, options?: CallOptions): Promise<api.PurgeReply> {
    return this.#act("purge", body, options);
  }

  invites(options?: CallOptions): Promise<api.InvitesReply> {
    return this.#call("GET", "invites", {}, options);
  }

  revoke(invite: string, options?: CallOptions): Promise<api.RemovedReply> {
    return this.#call("DELETE", `invites/${encodeURIComponent(invite)}`, {}, options);
  }

  /** The session's invites at a hub. */
  hubInvites(body: api.HubBody, options?: CallOptions): Promise<api.InvitesReply> {
    return this.#call("POST", "hub/invites", {}, options, body);
  }

  revokeAtHub(body: api.RevokeAtHubBody, options?: CallOptions): Promise<api.RemovedReply> {
    return this.#call("POST", "hub/revoke", {}, options, body);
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

  /** A stretch of all ops, oldest first, each with what has become of it. */
  timeline(query: api.TimelineQuery = {}, options?: CallOptions): Promise<api.TimelineReply> {
    return this.#call("GET", "timeline", query, options);
  }

  /** A point's place in the timeline, and in its turn. */
  point(query: api.PointQuery = {}, options?: CallOptions): Promise<api.PointReply> {
    return this.#call("GET", "point", query, options);
  }

  show(ref: string, options?: CallOptions & { secrets?: boolean }): Promise<api.ShowReply> {
    return this.#call("GET", `ops/${encodeURIComponent(ref)}`, { secrets: options?.secrets }, options);
  }

  diff(query: api.DiffQuery = {}, options?: CallOptions): Promise<api.DiffReply> {
    return this.#call("GET", "diff", query, options);
  }

  /** For each line of a file, the change that first wrote it, its author and its prompt. */
  blame(query: api.BlameQuery, options?: CallOptions): Promise<api.BlameReply> {
    return this.#call("GET", "blame", query, options);
  }

  /** What changed and why, written for this author's next prompt. */
  brief(query: api.BriefQuery = {}, options?: CallOptions): Promise<api.BriefReply> {
    return this.#call("GET", "brief", { ...query, author: query.author ?? this.#author }, options);
  }

  /** Commits the way to a point on a new git branch. */
  gitExport(body: api.GitExportBody, options?: CallOptions): Promise<api.GitExportReply> {
    return this.#act("git-export", body, options);
  }

  /** The conversation at a point. In a provider's format, `Message` is that provider's own type. */
  context(query?: api.ContextQuery & { format?: "neutral" }, options?: CallOptions): Promise<api.ContextReply>;
  context<Message = unknown>(query: api.ContextQuery, options?: CallOptions): Promise<api.ContextReply<Message>>;
  context(query: api.ContextQuery = {}, options?: CallOptions): Promise<api.ContextReply<unknown>> {
    return this.#call("GET", "context", query, options);
  }

  /** The conversation at a point as an agent's session file, in pieces as it arrives. */
  export(query: api.ExportQuery, options?: CallOptions): Promise<AsyncIterable<Uint8Array>> {
    return this.#open("export", query, options);
  }

  /** One page of a point's entries. */
  tree(query: api.TreeQuery = {}, options?: CallOptions): Promise<api.TreeReply> {
    return this.#call("GET", "tree", query, options);
  }

  /** One page of a folder's children at a point, or the one entry if `path` is no folder. */
  folder(query: api.FolderQuery = {}, options?: CallOptions): Promise<api.FolderReply> {
    return this.#call("GET", "folder", query, options);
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
