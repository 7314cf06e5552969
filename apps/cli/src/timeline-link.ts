import type { LinkReply } from "@respool/client";
import type { Invocation } from "./invocation.ts";
import { cyan, type Text } from "./terminal/text.ts";

/** A link that opens a session's timeline, or with none the list of sessions. */
export function timelineLink(cli: Invocation, session: string | undefined): Promise<LinkReply> {
  return cli.withClient((client, options) => client.ui({ session, author: cli.author }, options));
}

/** The link comes last and alone, where a terminal lets it be clicked and a script can take it. */
export function linkLines(lead: string, { url, expires }: LinkReply): Text[] {
  const minutes = Math.round((expires - Date.now()) / 60_000);
  return [`${lead} The link logs in once, within ${minutes} minutes.`, cyan(url)];
}
