import type { SessionSummary } from "@respool/client";
import type { Invocation } from "./invocation.ts";
import { pages } from "./pages.ts";

/** The home's sessions, or those of the checkout that holds `cwd`, most recently active first. */
export function listSessions(cli: Invocation, cwd?: string): Promise<SessionSummary[]> {
  return cli.withClient(async (client, options) => {
    const sessions: SessionSummary[] = [];
    for await (const page of pages((cursor) => client.sessions({ cwd, cursor, limit: 1000 }, options))) {
      sessions.push(...page.sessions);
    }
    return sessions;
  });
}
