import type { CompactReply, DropReply } from "@respool/client/browser";
import { type ReactNode, useState } from "react";
import { MessageList } from "../chat/chat-changes.tsx";
import { useSession } from "../daemon/session.ts";
import { announce } from "../moves/announce.ts";
import { Setback } from "../moves/move-parts.tsx";
import { type Previewed, usePreviewed } from "../moves/use-previewed.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Loaded, Warnings } from "../parts/states.tsx";
import { counted, roughly } from "../words.ts";
import type { Counted } from "./span.ts";

const MOST_LISTED = 100;

interface Props {
  range: string;
  /** The whole conversation, as far as it is counted. */
  messages: readonly Counted[];
  onClose(): void;
  onDone(): void;
}

export function CompactDialog(props: Props): ReactNode {
  const { api } = useSession();
  const [summary, setSummary] = useState("");
  const move = useTrim(props, "Compacted", () =>
    api.compact({ range: props.range, summary: summary.trim() || undefined }),
  );
  const label = move.isRunning ? "Compacting…" : "Compact";
  return (
    <Dialog title="Compact this range" onClose={props.onClose} action={{ label, ready: move.isReady, run: move.run }}>
      <Setback move={move} />
      <Loaded query={move.preview}>
        {({ shown }) => (
          <>
            <Listed preview={shown} messages={props.messages} fate="will give way to one summary" />
            <label className="part">
              <strong>Summary</strong>
              <textarea
                rows={6}
                value={summary}
                placeholder={shown.ranges[0]?.summary}
                onChange={({ target }) => setSummary(target.value)}
              />
            </label>
            <p className="muted">
              Leave it empty, and your summariser writes it. If you have none, the digest above is used, and the context
              goes {shrinking(shown.tokens)}. No file changes, and you can undo it.
            </p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

export function DropDialog(props: Props): ReactNode {
  const { api } = useSession();
  const move = useTrim(props, "Dropped", () => api.drop({ range: props.range }));
  return (
    <Dialog
      title="Drop this range"
      onClose={props.onClose}
      action={{ label: "Drop", danger: true, ready: move.isReady, run: move.run }}
    >
      <Setback move={move} />
      <Loaded query={move.preview}>
        {({ shown }) => (
          <>
            <Listed preview={shown} messages={props.messages} fate="will leave the context" />
            <p className="muted">
              That frees about {roughly(shown.ranges[0]?.tokens ?? 0)} tokens. No file changes, and you can undo it.
            </p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

/**
 * A drop widens a range as a compaction does, so one dry run previews both. Only the range must hold and not the head,
 * since an agent may go on while a summariser runs.
 */
function useTrim(
  { range, onClose, onDone }: Props,
  verb: string,
  make: () => Promise<CompactReply | DropReply>,
): Previewed<CompactReply> {
  const { api, branch } = useSession();
  return usePreviewed({
    api,
    key: ["trim", branch.name, range],
    preview: () => api.compact({ range, dryRun: true }),
    promise: ({ ranges }) => ranges,
    make,
    onDone(reply) {
      const removed = counted(reply.messages.removed, "message");
      announce(api, `${verb} ${removed}. The context went ${shrinking(reply.tokens)}.`, reply);
      onDone();
      onClose();
    },
  });
}

/** The messages of the range as the daemon has widened it. */
function Listed(props: { preview: CompactReply; messages: readonly Counted[]; fate: string }): ReactNode {
  const { preview, messages, fate } = props;
  const count = preview.messages.removed;
  const end = messages.findIndex(({ op }) => op === preview.ranges[0]?.last) + 1;
  const first = messages.slice(Math.max(0, end - count), end).slice(0, MOST_LISTED);
  return (
    <>
      <MessageList lines={{ count, first }} tone="removed" fate={fate} />
      <Warnings texts={preview.warnings} />
    </>
  );
}

function shrinking({ before, after }: DropReply["tokens"]): string {
  return `from about ${roughly(before)} tokens to ${roughly(after)}`;
}
