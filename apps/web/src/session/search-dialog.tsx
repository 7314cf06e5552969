import type { OpSummary } from "@respool/client/browser";
import { SearchX } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useLive } from "../daemon/session.ts";
import { bringIntoView } from "../parts/bring-into-view.ts";
import { Choice } from "../parts/buttons.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Author, BranchTag } from "../parts/names.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { go } from "../place.ts";
import { describeOp } from "../timeline/describe-op.ts";
import { briefTime, escaped } from "../words.ts";

const PAGE = 50;
const SCOPES = [
  ["grep", "Messages"],
  ["path", "Changes to a path"],
] as const;

/** Searches every op, also those that were rewound or are on other branches. */
export function SearchDialog({ onClose }: { onClose(): void }): ReactNode {
  const [text, setText] = useState("");
  const [scope, setScope] = useState<"grep" | "path">("grep");
  const [limit, setLimit] = useState(PAGE);
  const [active, setActive] = useState(0);
  const sought = text.trim();
  // Typing on cancels the search before.
  const found = useLive(
    ["search", scope, sought, limit],
    (api, options) => api.log({ all: true, [scope]: sought, limit }, options),
    { enabled: sought !== "", lingers: true },
  );
  const ops = found.data?.ops ?? [];
  const startOver = (): void => {
    setActive(0);
    setLimit(PAGE);
  };
  const open = (at: string): void => {
    go({ view: "timeline", at, ...(scope === "path" && { file: undefined }) });
    onClose();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = ops[active];
    if (step) setActive(Math.max(0, Math.min(ops.length - 1, active + step)));
    else if (event.key !== "Enter") return;
    else if (chosen && !found.isPlaceholderData) open(chosen.id);
    event.preventDefault();
  };
  return (
    <Dialog title="Search" onClose={onClose}>
      <input
        data-first
        type="text"
        aria-label="Search for"
        placeholder={scope === "grep" ? "Words in any message, tool call or result" : "src/cart.ts, or a folder"}
        maxLength={1000}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          startOver();
        }}
        onKeyDown={onKeyDown}
      />
      <Choice
        label="Search in"
        options={SCOPES}
        value={scope}
        onChange={(value) => {
          setScope(value);
          startOver();
        }}
      />
      {sought !== "" && (
        <Loaded query={found} what="Searching">
          {({ next }) => (
            <div className="results" aria-busy={found.isFetching}>
              {ops.length === 0 && <Empty icon={SearchX} title="Nothing found" />}
              {ops.map((op, at) => (
                <button
                  key={op.id}
                  type="button"
                  className="result"
                  aria-current={at === active}
                  ref={at === active ? bringIntoView : undefined}
                  onClick={() => open(op.id)}
                >
                  {op.author !== null && <Author name={op.author} />}
                  {op.branch !== "main" && <BranchTag name={op.branch} />}
                  <Found op={op} sought={sought} />
                  <time className="muted">{op.time !== null && briefTime(op.time)}</time>
                </button>
              ))}
              {next && limit < 20 * PAGE && (
                <button type="button" className="more" onClick={() => setLimit(2 * limit)}>
                  Show older matches
                </button>
              )}
            </div>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}

function Found({ op, sought }: { op: OpSummary; sought: string }): ReactNode {
  const { label, text } = describeOp(op);
  return (
    <span className="cut grow">
      {label && <strong>{escaped(label)} </strong>}
      <Marked text={escaped(text)} sought={sought} />
    </span>
  );
}

/** Starts shortly before the match, if the preview has it. */
function Marked({ text, sought }: { text: string; sought: string }): ReactNode {
  const at = text.toLowerCase().indexOf(sought.toLowerCase());
  if (at < 0) return text;
  return (
    <>
      {at > 40 ? `…${text.slice(at - 20, at)}` : text.slice(0, at)}
      <mark>{text.slice(at, at + sought.length)}</mark>
      {text.slice(at + sought.length)}
    </>
  );
}
