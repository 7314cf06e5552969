import type { SessionSummary } from "@respool/client/browser";
import { sized } from "@respool/model/errors";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Folder, Inbox } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { fragmentOf } from "../address.ts";
import { hasCode } from "../daemon/cache.ts";
import { useLogin } from "../daemon/login.ts";
import { useKeys } from "../keys.ts";
import { Authors } from "../parts/names.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Disconnected, TopBar } from "../parts/top-bar.tsx";
import { ago, counted, escaped, fullTime, short } from "../words.ts";
import { SyncState } from "./sync-state.tsx";

const [PAGE, MOST] = [50, 1000];
/** The daemon has no stream of events for all sessions together. */
const POLL = 2000;
const MOST_AUTHORS = 5;

export function SessionList(): ReactNode {
  const { client } = useLogin();
  const [limit, setLimit] = useState(PAGE);
  const list = useQuery({
    queryKey: ["sessions", limit],
    queryFn: ({ signal }) => client.sessions({ limit }, { signal }),
    refetchInterval: POLL,
    placeholderData: keepPreviousData,
  });
  // Asking is what measures the sessions. That reads much of the store, so only a new session brings it on again.
  const storage = useQuery({
    queryKey: ["storage"],
    queryFn: () => client.storage(),
    refetchInterval: list.data?.sessions.some(({ size }) => size === null) && POLL,
  });
  useEffect(() => {
    document.title = "Respool";
  }, []);
  useKeys({ ArrowDown: () => focusCard(1), ArrowUp: () => focusCard(-1) });
  return (
    <div className="page">
      <TopBar />
      {hasCode(list.error, "DAEMON_UNREACHABLE") && <Disconnected />}
      <main className="scroll">
        <div className="column">
          <header className="heading">
            <h1>Sessions</h1>
            {storage.data && <span className="muted">{sized(storage.data.bytes)} in the store</span>}
          </header>
          <Loaded query={list}>
            {({ sessions, next }) => (
              <>
                {sessions.length === 0 && (
                  <Empty icon={Inbox} title="No sessions yet">
                    Run <code>respool init</code> in a folder, or <code>respool install claude-code</code> to record an
                    agent there.
                  </Empty>
                )}
                {sessions.map((session) => (
                  <Card key={session.id} session={session} />
                ))}
                {next && limit < MOST && (
                  <button type="button" className="more" onClick={() => setLimit(Math.min(MOST, 2 * limit))}>
                    Show more sessions
                  </button>
                )}
              </>
            )}
          </Loaded>
        </div>
      </main>
    </div>
  );
}

function Card({ session }: { session: SessionSummary }): ReactNode {
  const { id, name, active, messages, checkouts, authors, running, shared, size } = session;
  const { client } = useLogin();
  const status = useQuery({
    queryKey: ["sessions", id, "status"],
    queryFn: ({ signal }) => client.session(id).status({ signal }),
    enabled: shared,
    refetchInterval: 2 * POLL,
  });
  const sync = shared ? status.data : { shared, paused: null, peers: [] };
  const dir = (checkouts.find(({ branch }) => branch === "main") ?? checkouts[0])?.dir;
  return (
    <a className="card session-card" href={fragmentOf({ session: id })}>
      <div className="line">
        <strong className="cut">{name === null ? `Session ${short(id)}` : escaped(name)}</strong>
        {name !== null && <code className="id">{short(id)}</code>}
        <span className="grow" />
        {running.length > 0 && <span className="sync good">{escaped(running.join(", "))} at work</span>}
        <time className="muted" title={fullTime(active)}>
          {ago(active)}
        </time>
      </div>
      <div className="line muted">
        <Folder />
        <span className="cut">{dir === undefined ? "No folder" : escaped(dir)}</span>
        {checkouts.length > 1 && <span className="fixed">and {checkouts.length - 1} more</span>}
      </div>
      <div className="line wraps">
        <Authors names={authors.slice(0, MOST_AUTHORS)} />
        {authors.length > MOST_AUTHORS && <span className="muted">+{authors.length - MOST_AUTHORS}</span>}
        <span className="grow" />
        <span className="muted">
          {counted(messages, "message")} · {size ? sized(size.total) : "measuring…"}
        </span>
        {sync ? <SyncState status={sync} /> : <span className="sync idle">Shared</span>}
      </div>
    </a>
  );
}

function focusCard(step: number): void {
  const cards = [...document.querySelectorAll<HTMLElement>(".session-card")];
  cards[Math.max(0, cards.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
}
