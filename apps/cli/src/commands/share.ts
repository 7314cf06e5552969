import { type HubBody, RespoolError } from "@respool/client";
import { Option } from "commander";
import { baseUrl, isLoopback } from "../addresses.ts";
import type { Definition, Outcome } from "../command.ts";
import { shareWithConsent } from "../consent.ts";
import type { Invocation } from "../invocation.ts";
import { seconds } from "../option-values.ts";
import { withPaths } from "../path-argument.ts";
import { joined, type Text } from "../terminal/text.ts";
import { misuse } from "../usage.ts";
import { heldWarnings } from "../views/held.ts";
import { inviteLines, inviteListLines, PRIVATE_AGAIN } from "../views/invites.ts";

interface ShareOptions {
  readOnly?: boolean;
  base?: string;
  via?: string;
  expires?: number;
  list?: boolean;
  revoke?: string;
  allow?: string[];
  holdBack?: boolean;
  invite?: boolean;
}

const NEW_INVITE = ["readOnly", "base", "expires", "allow", "holdBack"];
const HOW_TO_BE_REACHED: Text[] = [
  "",
  "The daemon listens on loopback, so only this machine can join. For others, share again:",
  "  through a TLS proxy:     respool share --base https://<proxy>",
  "  on a network you trust:  respool stop && respool serve --detach --host 0.0.0.0 && respool share",
];
const UNENCRYPTED = "This invite's token and traffic are not encrypted.";
const USE_TLS = "For TLS, use a proxy and `--base https://…`.";

export const definition: Definition<[], ShareOptions> = {
  summary: "Make an invite to this session, or list or revoke invites",
  description:
    "Captures, then makes an invite: a URL whose token reaches this session, with all its history, and nothing " +
    "else. The folder then captures by itself, follows its peers, and serves only this session.\n\n" +
    "It first looks through the whole history for files that look like secrets, and asks about them. Where it cannot " +
    "ask, it needs --allow or --hold-back. One that appears later is held back, and `status` lists it.\n\n" +
    "With --via it first sends the session to a hub, and the invite is the hub's, so it works while this machine is " +
    "off. That needs the hub's token in RESPOOL_HUB_TOKEN.\n\n" +
    "With --json, `url` is for `respool join`, and `sync` and `document` are for a stock Automerge client.",
  options: [
    new Option("--read-only", "its holders can follow the session, and cannot change it"),
    new Option("--base <url>", "the address at which others reach this daemon, such as a TLS proxy's").argParser(
      baseUrl,
    ),
    new Option("--via <hub>", "publish at this hub, and make, list or revoke its invites")
      .argParser(baseUrl)
      .conflicts("base"),
    new Option("--expires <time>", "with --via: end the invite after this long, such as 12h or 7d").argParser(seconds),
    new Option("--allow <path...>", "send these files or folders, in every version, although they look like secrets"),
    new Option("--hold-back", "share without the content of the other files that look like secrets"),
    new Option("--no-invite", "with --allow: only send them to the peers that there are").conflicts([
      "readOnly",
      "base",
      "via",
    ]),
    new Option("--list", "list the invites").conflicts([...NEW_INVITE, "revoke"]),
    new Option("--revoke <id>", "end an invite, and the connections that use it").conflicts(NEW_INVITE),
  ],
  examples: [
    ["respool share", "invite someone to work in this session"],
    ["respool share --read-only", "invite someone to watch"],
    ["respool share --base https://respool.example.com", "for another machine, by a proxy"],
    ["respool share --via https://hub.example.com --expires 7d", "through a hub, for a week"],
    ["respool share --allow test/key.pem --hold-back", "send that key, and no other secret"],
    ["respool share --revoke 5c0e77d2", "end an invite that --list shows"],
  ],
  async run(cli, _, { list, revoke, invite, allow = [], via, expires, ...rest }) {
    if (expires !== undefined && via === undefined)
      throw misuse("share", "Only a hub's invites expire, so --expires needs --via.");
    const hub = via === undefined ? undefined : { via, hubToken: hubToken() };
    const body = { ...rest, ...hub, ttl: expires };
    if (revoke !== undefined) return revokeInvite(cli, revoke, hub);
    if (list) {
      const reply = await cli.withSession((session, options) =>
        hub ? session.hubInvites(hub, options) : session.invites(options),
      );
      return { reply, lines: inviteListLines(reply, via) };
    }
    if (invite === false) return allowOnly(cli, allow);
    const reply = await withPaths(cli, allow, (allow) => shareWithConsent(cli, { ...body, allow }));
    await cli.warn(...heldWarnings(reply.held));
    const url = new URL(reply.url);
    if (url.protocol === "http:" && !isLoopback(url))
      await cli.warn(`${UNENCRYPTED} ${hub ? "Put a TLS proxy before the hub." : USE_TLS}`);
    const isLocal = !hub && body.base === undefined && isLoopback(url);
    return { reply, lines: [...inviteLines(reply, via), ...(isLocal ? HOW_TO_BE_REACHED : [])] };
  },
};

function hubToken(): string {
  const token = process.env.RESPOOL_HUB_TOKEN?.trim();
  if (token) return token;
  const hint = "Set it to the token that the hub was started with, or that it wrote to hub/token in its home.";
  throw new RespoolError("BAD_HUB_TOKEN", "--via needs the hub's token in RESPOOL_HUB_TOKEN.", hint);
}

async function allowOnly(cli: Invocation, given: string[]): Promise<Outcome> {
  if (given.length === 0) throw misuse("share", "--no-invite needs --allow.");
  const reply = await withPaths(cli, given, (paths) =>
    cli.withSession((session, options) => session.allow({ paths }, options)),
  );
  await cli.warn(...heldWarnings(reply.held));
  return { reply, lines: [`Peers get ${given.join(", ")} from now on, in every version.`] };
}

async function revokeInvite(cli: Invocation, id: string, hub: HubBody | undefined): Promise<Outcome> {
  const reply = await cli.withSession((session, options) =>
    hub ? session.revokeAtHub({ ...hub, invite: id }, options) : session.revoke(id, options),
  );
  const done = `Revoked invite ${reply.id}. Its holders keep what they already have.`;
  return { reply, lines: [joined([done, !reply.shared && PRIVATE_AGAIN], " ")] };
}
