import type { PointReply, RewindBody, RewindReply, SessionClient } from "@respool/client/browser";
import { type ReactNode, useState } from "react";
import { ChatChanges } from "../chat/chat-changes.tsx";
import { hasCode } from "../daemon/cache.ts";
import { useLogin } from "../daemon/login.ts";
import { useSession } from "../daemon/session.ts";
import { DiffBackTo } from "../files/file-diff.tsx";
import { Check, Choice } from "../parts/buttons.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Authors } from "../parts/names.tsx";
import { Loaded, Warnings } from "../parts/states.tsx";
import { slide } from "../place.ts";
import { effectText } from "../timeline/describe-op.ts";
import { announce, warningsOf } from "./announce.ts";
import { FileList, PointLine, Setback, useMovedBranch } from "./move-parts.tsx";
import { usePreviewed } from "./use-previewed.ts";

const PARTS = [
  ["both", "Conversation and files"],
  ["chat", "Conversation only"],
  ["files", "Files only"],
] as const;

/** `refusal` is why the daemon wants this rewind confirmed, if it does. */
type Preview = RewindReply & { refusal?: string };

export function RewindDialog({ point: { op }, onClose }: { point: PointReply; onClose(): void }): ReactNode {
  const { author } = useLogin();
  const { on, branch: followed } = useSession();
  const branch = useMovedBranch(op);
  const [part, setPart] = useState<(typeof PARTS)[number][0]>("both");
  const [before, setBefore] = useState(false);
  const [keeps, setKeeps] = useState(false);
  const api = on(branch.name);
  const body: RewindBody = {
    to: op.id,
    before,
    only: part === "both" ? undefined : part,
    others: keeps ? "keep" : undefined,
  };
  const move = usePreviewed({
    api,
    key: ["rewind", branch.name, body],
    preview: () => previewOf(api, body),
    make: ({ refusal }, ifHead) => api.rewind({ ...body, ifHead, ...(refusal && { others: "exact" }) }),
    onDone(reply) {
      if (branch.name !== followed.name) slide({ branch: branch.name });
      announce(api, `Rewound: ${effectText(reply.messages, reply.changed.length)}.`, reply);
      onClose();
    },
  });
  const shown = move.preview.data?.shown;
  const isIdle = shown && shown.changed.length + shown.messages.added + shown.messages.removed === 0;
  const isMixed = shown?.authors.includes(author) && (shown.authors.length > 1 || shown.refusal);
  const label = shown?.refusal ? "Rewind all the same" : "Rewind";
  return (
    <Dialog
      title="Rewind to this point"
      onClose={onClose}
      action={{ label, ready: move.isReady && !isIdle, run: move.run }}
    >
      <PointLine op={op} />
      {branch.chooser}
      <Choice label="What to rewind" options={PARTS} value={part} onChange={setPart} />
      {op.role === "user" && (
        <Check checked={before} onChange={setBefore}>
          Go to just before this message
        </Check>
      )}
      {(keeps || isMixed) && (
        <Check checked={keeps} onChange={setKeeps}>
          Take back only my own work
        </Check>
      )}
      <Setback move={move} />
      <Loaded query={move.preview} what="Working out what would change">
        {({ shown: preview }) => (
          <>
            <Warnings texts={[preview.refusal ?? [], warningsOf(preview)].flat()} />
            {preview.chat && (
              <ChatChanges
                chat={preview.chat}
                added="will come back"
                removed="will be taken back"
                none="No message will change."
              />
            )}
            <FileList
              changed={preview.changed}
              diffOf={keeps ? undefined : (path) => <DiffBackTo branch={branch.name} target={preview.to} path={path} />}
            />
            {preview.authors.length > 0 && (
              <p className="muted">
                This takes back work by <Authors names={preview.authors} />. Nothing is destroyed, and you can undo it.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

async function previewOf(api: SessionClient, body: RewindBody): Promise<Preview> {
  try {
    return await api.rewind({ ...body, dryRun: true });
  } catch (error) {
    if (body.others || !hasCode(error, "OTHERS_WORK", "GIT_MOVED")) throw error;
    return { ...(await api.rewind({ ...body, dryRun: true, others: "exact" })), refusal: error.message };
  }
}
