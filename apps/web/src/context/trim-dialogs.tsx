import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { MessageList } from "../chat/chat-changes.tsx";
import { useOnce, useSession } from "../daemon/session.ts";
import { announce } from "../moves/announce.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Failure, Loaded, Warnings } from "../parts/states.tsx";
import { counted, roughly } from "../words.ts";
import { type Trim, tokensIn } from "./span.ts";

const MOST_LISTED = 100;

interface Props extends Trim {
  onClose(): void;
  onDone(): void;
}

export function CompactDialog({ range, messages, onClose, onDone }: Props): ReactNode {
  const { api } = useSession();
  const [summary, setSummary] = useState("");
  const preview = useOnce(["compact", range], () => api.compact({ range, dryRun: true }));
  const compact = useMutation({
    mutationFn: () => api.compact({ range, summary: summary.trim() || undefined }),
    onSuccess(reply) {
      announce(api, `Compacted ${counted(reply.messages.removed, "message")}: ${savings(reply.tokens)}.`, reply);
      onDone();
      onClose();
    },
  });
  const label = compact.isPending ? "Compacting…" : "Compact";
  return (
    <Dialog
      title="Compact this range"
      onClose={onClose}
      action={{ label, ready: preview.isSuccess && !compact.isPending, run: compact.mutate }}
    >
      <Listed messages={messages} fate="will give way to one summary" />
      <Loaded query={preview}>
        {({ ranges, tokens, warnings }) => (
          <>
            <Warnings texts={warnings} />
            <label className="part">
              <strong>Summary</strong>
              <textarea
                rows={6}
                value={summary}
                placeholder={ranges[0]?.summary}
                onChange={({ target }) => setSummary(target.value)}
              />
            </label>
            <p className="muted">
              Left empty, it is written by your summariser, or else is this digest, which makes {savings(tokens)}. No
              file changes, and you can undo it.
            </p>
          </>
        )}
      </Loaded>
      {compact.error && <Failure error={compact.error} />}
    </Dialog>
  );
}

export function DropDialog({ range, messages, onClose, onDone }: Props): ReactNode {
  const { api } = useSession();
  const drop = useMutation({
    mutationFn: () => api.drop({ range }),
    onSuccess(reply) {
      announce(api, `Dropped ${counted(reply.messages.removed, "message")}: ${savings(reply.tokens)}.`, reply);
      onDone();
      onClose();
    },
  });
  return (
    <Dialog
      title="Drop this range"
      onClose={onClose}
      action={{ label: "Drop", danger: true, ready: !drop.isPending, run: drop.mutate }}
    >
      <Listed messages={messages} fate={`will leave the context, with ${roughly(tokensIn(messages))} tokens`} />
      <p className="muted">A tool call and its results go together. No file changes, and you can undo it.</p>
      {drop.error && <Failure error={drop.error} />}
    </Dialog>
  );
}

function Listed({ messages, fate }: Pick<Trim, "messages"> & { fate: string }): ReactNode {
  return (
    <MessageList lines={{ count: messages.length, first: messages.slice(0, MOST_LISTED) }} tone="removed" fate={fate} />
  );
}

function savings({ before, after }: { before: number; after: number }): string {
  return `${roughly(after)} tokens of ${roughly(before)}`;
}
