import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo } from "react";
import { Conflicts } from "../conflicts/conflicts.tsx";
import { LIVE } from "../daemon/cache.ts";
import { useLogin } from "../daemon/login.ts";
import { type Session, SessionContext } from "../daemon/session.ts";
import { useEvents } from "../daemon/use-events.ts";
import { Boundary } from "../parts/boundary.tsx";
import { Failure, Loading } from "../parts/states.tsx";
import { toast } from "../parts/toasts.tsx";
import { Disconnected, TopBar } from "../parts/top-bar.tsx";
import { usePlace } from "../place.ts";
import { Review } from "../review/review.tsx";
import { escaped, short } from "../words.ts";
import { Notices } from "./notices.tsx";
import { PinnedRefs } from "./pinned-refs.tsx";
import { SessionBar } from "./session-bar.tsx";
import { Workspace } from "./workspace.tsx";

/** A switch of branch, and a peer that comes or goes, write no op. */
const POLL = 3000;

export function SessionPage({ id }: { id: string }): ReactNode {
  const { client, author } = useLogin();
  const { view = "timeline", branch: asked } = usePlace();
  const plain = useMemo(() => client.session(id, { author }), [client, id, author]);
  const connection = useEvents(plain);
  // Reading starts once the stream is open, so that no op falls between the two.
  const listing = useQuery({
    queryKey: [LIVE, id, "branches"],
    queryFn: ({ signal }) => plain.branches({ signal }),
    enabled: connection === "live",
    refetchInterval: POLL,
  });
  const branches = listing.data?.branches;
  const branch =
    branches?.find(({ name }) => name === asked) ?? branches?.find(({ current }) => current) ?? branches?.[0];
  const status = useQuery({
    queryKey: [LIVE, id, "status", branch?.name],
    queryFn: ({ signal }) => client.session(id, { branch: branch?.name }).status({ signal }),
    enabled: branch !== undefined && connection === "live",
    refetchInterval: ({ state }) => state.data?.shared === true && POLL,
  });
  const session = useMemo((): Session | undefined => {
    if (!branches || !branch) return undefined;
    const on: Session["on"] = (name) => client.session(id, { author, branch: name });
    return { id, api: on(branch.name), on, branch, branches, status: status.data };
  }, [client, id, author, branch, branches, status.data]);

  const name = status.data?.name ?? short(id);
  useEffect(() => {
    document.title = `${escaped(name)} · Respool`;
  }, [name]);
  // A toast's Undo belongs to this session.
  useEffect(() => () => toast(undefined), []);

  const refusal = typeof connection === "string" ? undefined : connection;
  if (!session || refusal) {
    const error = refusal ?? listing.error;
    return (
      <div className="page">
        <TopBar />
        {connection === "lost" && <Disconnected />}
        <main className="column">{error ? <Failure error={error} /> : <Loading what="Opening the session" />}</main>
      </div>
    );
  }
  return (
    <SessionContext value={session}>
      <div className="page">
        <SessionBar isLive={connection === "live"} />
        {connection === "lost" ? <Disconnected /> : <Notices error={status.error} />}
        <Boundary key={view}>
          {view === "review" ? (
            <Review />
          ) : view === "conflicts" ? (
            <Conflicts />
          ) : (
            <PinnedRefs>
              <Workspace />
            </PinnedRefs>
          )}
        </Boundary>
      </div>
    </SessionContext>
  );
}
