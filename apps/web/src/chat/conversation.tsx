import type { NeutralMessage, PointReply } from "@respool/client/browser";
import { FoldVertical, Info, MessagesSquare } from "lucide-react";
import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import { authorColour } from "../colours.ts";
import { useFixed } from "../daemon/session.ts";
import { Boundary } from "../parts/boundary.tsx";
import { Fold } from "../parts/fold.tsx";
import { Author } from "../parts/names.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { useResize } from "../parts/use-resize.ts";
import { choices, go, usePlace } from "../place.ts";
import { classes, counted, short } from "../words.ts";
import { BlockView } from "./blocks.tsx";
import { ChatChanges } from "./chat-changes.tsx";
import { type Paired, pairResults } from "./pair-results.ts";

const PAGE = 40;
/** Pixels from the end within which the reader is still taken to be there. */
const SLACK = 60;

/** The conversation as it was at a point. `selected` has the messages that the context bar has chosen. */
export function Conversation({ point, selected }: { point: PointReply; selected?: ReadonlySet<string> }): ReactNode {
  const { id } = point.op;
  const { at, vs } = usePlace();
  // Following the head keeps what was opened. Choosing a point starts afresh.
  const [more, setMore] = useState<{ at?: string; last: number }>();
  const last = more && more.at === at ? more.last : PAGE;
  const query = useFixed(["context", id, last], (api, options) => api.context({ at: id, last }, options), {
    lingers: true,
  });
  const { data } = query;
  const shown = useMemo(() => pairResults(data?.messages ?? []), [data]);

  const ref = useRef<HTMLDivElement>(null);
  const seen = useRef({ at: data?.at, choice: choices.get(), fromEnd: 0 });
  useLayoutEffect(() => {
    const pane = ref.current;
    if (!pane || !data) return;
    const isEarlierPage = seen.current.at === data.at;
    if (isEarlierPage) pane.scrollTop = pane.scrollHeight - pane.clientHeight - seen.current.fromEnd;
    else if (seen.current.choice !== choices.get() || seen.current.fromEnd < SLACK) pane.scrollTop = pane.scrollHeight;
    Object.assign(seen.current, { at: data.at, choice: choices.get() });
  }, [data]);
  useResize(ref, (pane) => {
    if (seen.current.fromEnd < SLACK) pane.scrollTop = pane.scrollHeight;
  });

  return (
    <>
      <h2 className="pane-title">
        Conversation <span className="muted">{counted(point.messages, "message")}</span>
      </h2>
      {vs && <Compared from={vs} to={id} />}
      <div
        ref={ref}
        className="scroll messages"
        aria-busy={query.isPlaceholderData}
        data-at={data?.at}
        onScroll={({ currentTarget: pane }) => {
          seen.current.fromEnd = pane.scrollHeight - pane.clientHeight - pane.scrollTop;
        }}
      >
        <Loaded query={query}>
          {({ messages, at: loaded }) => (
            <>
              {messages.length === 0 && <Empty icon={MessagesSquare} title="Nothing has been said yet" />}
              {messages.length >= last && point.messages > last && (
                <button type="button" className="more" onClick={() => setMore({ at, last: 2 * last })}>
                  {counted(point.messages - last, "earlier message")}
                </button>
              )}
              {shown.map((paired, index) => (
                <Boundary key={paired.message.op}>
                  <MessageView
                    paired={paired}
                    follows={goesOn(shown[index - 1]?.message, paired.message)}
                    isChosen={paired.ops.includes(loaded)}
                    isSelected={selected?.has(paired.message.op)}
                  />
                </Boundary>
              ))}
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}

function MessageView(props: { paired: Paired; follows: boolean; isChosen: boolean; isSelected?: boolean }): ReactNode {
  const { op, role, author, summary } = props.paired.message;
  const blocks = props.paired.blocks.map((drawn, at) => <BlockView key={at} {...drawn} />);
  const kind = summary ? "summary" : role;
  const look = classes(
    "message",
    `by-${kind}`,
    authorColour(author),
    props.follows && "follows",
    props.isSelected && "selected",
  );
  return (
    <article className={look} aria-current={props.isChosen}>
      {!props.follows && (
        <header>
          <Author name={author} />
          <span className="muted line">
            {summary && <FoldVertical />}
            {kind}
          </span>
          <button type="button" className="id" title="Go to this message's point" onClick={() => go({ at: op })}>
            {short(op)}
          </button>
        </header>
      )}
      {kind === "system" ? (
        <Fold
          className="aside"
          summary={
            <>
              <Info /> System message
            </>
          }
        >
          {blocks}
        </Fold>
      ) : blocks.length > 0 ? (
        blocks
      ) : (
        <p className="muted">(empty)</p>
      )}
    </article>
  );
}

function goesOn(previous: NeutralMessage | undefined, { role, author, summary }: NeutralMessage): boolean {
  return role === "assistant" && !summary && previous?.role === role && previous.author === author && !previous.summary;
}

function Compared({ from, to }: { from: string; to: string }): ReactNode {
  const query = useFixed(
    ["chat-diff", from, to],
    (api, options) => api.diff({ from, to, chat: true, limit: 0 }, options),
    { lingers: true },
  );
  return (
    <div className="compared-chat scroll">
      <Loaded query={query}>
        {({ chat, from: base }) =>
          chat && (
            <ChatChanges
              chat={chat}
              added="only here"
              removed={`only at ${short(base)}`}
              none={`The conversation is the same at ${short(base)}.`}
            />
          )
        }
      </Loaded>
    </div>
  );
}
