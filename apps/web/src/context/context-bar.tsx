import type { StatsReply } from "@respool/client/browser";
import { FoldVertical, Scissors, X } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useFixed, useSession } from "../daemon/session.ts";
import { Button, IconButton } from "../parts/buttons.tsx";
import { Failure } from "../parts/states.tsx";
import { counted, escaped, roughly } from "../words.ts";
import { type Counted, rangeOf, type Span, spanOf, tokensIn } from "./span.ts";
import { TokenStrip } from "./token-strip.tsx";
import { CompactDialog, DropDialog } from "./trim-dialogs.tsx";

/** Counting reads every message, so a long conversation is counted from its end until more is asked for. */
const FIRST_COUNTED = 1000;
const MOST_KINDS = 4;
const DIALOGS = { compact: CompactDialog, drop: DropDialog };

/** Where the tokens of the followed branch's context go. A range of it can be compacted or dropped. */
export function ContextBar({ onSelect }: { onSelect(ops: ReadonlySet<string> | undefined): void }): ReactNode {
  const { branch } = useSession();
  const [last, setLast] = useState(FIRST_COUNTED);
  const { data, error, refetch } = useFixed(
    ["stats", branch.head, last],
    (api, options) => api.stats({ at: branch.head, last }, options),
    { lingers: true },
  );
  // A range is named by the message before it, so where there are earlier ones, the first cannot be in one.
  const hidden = data?.earlier ? 1 : 0;
  const messages = useMemo(() => data?.messages.slice(hidden) ?? [], [data, hidden]);
  // By op, so that it stays on the same messages as others come and go.
  const [ends, setEnds] = useState<[anchor: string, cursor: string]>();
  const span = useMemo(() => ends && spanOf(messages, ends), [messages, ends]);
  const chosen = useMemo(() => span && messages.slice(span.start, span.end), [messages, span]);
  useEffect(() => onSelect(chosen && new Set(chosen.map(({ op }) => op))), [chosen, onSelect]);
  const [hovered, setHovered] = useState<Counted>();
  const [asked, setAsked] = useState<{ what: keyof typeof DIALOGS; range: string }>();

  if (error && !data) return <Failure error={error} retry={refetch} />;
  const ask =
    (what: keyof typeof DIALOGS, { start, end }: Span) =>
    (): void =>
      setAsked({ what, range: rangeOf(data?.messages ?? [], start + hidden, end + hidden) });
  const Asked = asked && DIALOGS[asked.what];
  return (
    <section className="context-bar" aria-label="Context">
      <div className="line">
        <h2>Context</h2>
        <span className={span ? "fixed wide-only" : "fixed"}>
          {data ? `≈ ${roughly(data.tokens)} tokens` : "Counting…"}
        </span>
        {data?.earlier && !span && (
          <button type="button" className="link" onClick={() => setLast(10 * last)}>
            {counted(data.earlier, "earlier message")} not counted
          </button>
        )}
        {span && chosen ? (
          <>
            <span className="cut grow right">
              {counted(chosen.length, "message")}, {roughly(tokensIn(chosen))} tokens
            </span>
            <Button icon={FoldVertical} label="Compact" onClick={ask("compact", span)} />
            <Button icon={Scissors} label="Drop" onClick={ask("drop", span)} />
            <IconButton icon={X} label="Clear the selection" onClick={() => setEnds(undefined)} />
          </>
        ) : (
          <Kinds stats={data} />
        )}
      </div>
      <TokenStrip messages={messages} span={span} ends={ends} onSelect={setEnds} onHover={setHovered} />
      <div className="line muted caption">
        {hovered ? (
          <span className="cut">
            Turn {hovered.turn} · {hovered.role} · {roughly(hovered.tokens)} tokens{hovered.pinned && " · pinned"} ·{" "}
            {escaped(hovered.preview)}
          </span>
        ) : (
          <>
            {(["user", "assistant", "tool", "system"] as const).map((role) => (
              <span key={role} className={`legend role-${role}`}>
                {role === "tool" ? "tool results" : role}
              </span>
            ))}
            <span className="cut grow right wide-only">Drag across the bar to compact or drop a range</span>
          </>
        )}
      </div>
      {Asked && (
        <Asked
          range={asked.range}
          messages={data?.messages ?? []}
          onClose={() => setAsked(undefined)}
          onDone={() => setEnds(undefined)}
        />
      )}
    </section>
  );
}

function Kinds({ stats }: { stats: StatsReply | undefined }): ReactNode {
  const shares = stats?.kinds
    .slice(0, MOST_KINDS)
    .map(({ name, tokens }) => `${Math.round((100 * tokens) / stats.tokens)}% ${escaped(name)}`);
  return <span className="cut grow right muted">{shares?.join(" · ")}</span>;
}
