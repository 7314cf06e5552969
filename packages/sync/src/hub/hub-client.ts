import { LIMITS, RespoolError } from "@respool/model";
import { z } from "zod";
import { askPeer, failureIn } from "../replies.ts";
import { type HubInvite, type InviteRequest, inviteReply, invitesReply, publishReply } from "./hub-api.ts";

/** Manages one session at a hub, with the hub's own token. */
export class HubClient {
  readonly base: string;
  readonly #token: string;
  readonly #session: string;

  constructor(base: string, token: string, session: string) {
    this.base = base.replace(/\/+$/, "");
    this.#token = token;
    this.#session = session;
  }

  /** Gives the session a place there, unless it has one. */
  publish(document: string): Promise<z.infer<typeof publishReply>> {
    return this.#call(publishReply, "PUT", "", { document });
  }

  invite(request: InviteRequest): Promise<z.infer<typeof inviteReply>> {
    return this.#call(inviteReply, "POST", "/invites", request);
  }

  async invites(): Promise<HubInvite[]> {
    return (await this.#call(invitesReply, "GET", "/invites")).invites;
  }

  async revoke(invite: string): Promise<void> {
    await this.#call(z.object({ id: z.string() }), "DELETE", `/invites/${encodeURIComponent(invite)}`);
  }

  async #call<T>(schema: z.ZodType<T>, method: string, rest: string, body?: object): Promise<T> {
    const { base } = this;
    const hint = "Check that `respool hub` runs there, and listens where this machine can reach it (`--host`).";
    const path = `/v1/sessions/${this.#session}${rest}`;
    const asking = { base, token: this.#token, method, path, body, hint, limit: LIMITS.requestBody };
    const { status, json } = await askPeer(asking);
    const [reply, failure] = [schema.safeParse(json), failureIn(json)];
    if (status === 200 && reply.success) return reply.data;
    // A caller would take UNAUTHORIZED for this daemon's own verdict on its token.
    if (status === 401 || status === 403)
      throw new RespoolError(
        "BAD_HUB_TOKEN",
        `${base} refused the hub's token.`,
        "Set RESPOOL_HUB_TOKEN to that hub's.",
      );
    if (failure && status !== 500 && !failure.message.startsWith("There is no route"))
      throw new RespoolError(failure.code, failure.message, failure.hint);
    throw new RespoolError("PEER_FAILED", `${base} answered ${status}, and not as a Respool hub does.`, hint);
  }
}
