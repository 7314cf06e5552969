import type { ReviewReply } from "@respool/client/browser";
import { useMutation } from "@tanstack/react-query";
import { Check as CheckIcon, GitMerge, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasCode } from "../daemon/cache.ts";
import { useLogin } from "../daemon/login.ts";
import { useSession } from "../daemon/session.ts";
import { announce } from "../moves/announce.ts";
import { Button, Check, Choice } from "../parts/buttons.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Failure, Warning } from "../parts/states.tsx";
import { toast } from "../parts/toasts.tsx";
import { go } from "../place.ts";
import { effectText } from "../timeline/describe-op.ts";
import { counted, escaped } from "../words.ts";

const BRINGS = [
  ["all", "All its messages"],
  ["summary", "One summary"],
  ["files", "No messages"],
] as const;

interface Props {
  review: ReviewReply;
  onClose(): void;
}

/** Approve, merge and discard. `onChange` asks for the review to be made again. */
export function Verdicts({
  review,
  isBusy,
  onChange,
}: {
  review: ReviewReply;
  isBusy: boolean;
  onChange(): void;
}): ReactNode {
  const { author } = useLogin();
  const { api } = useSession();
  const [dialog, setDialog] = useState<"merge" | "discard">();
  const approve = useMutation({
    mutationFn: () => api.approve({ source: review.branch, head: review.head }),
    onError: ({ message }) => toast({ text: "It was not approved.", warnings: [message] }),
    onSettled: onChange,
  });
  const { required, by } = review.approval;
  const obstacle = review.guards.some(({ ok }) => !ok)
    ? "A guard has failed"
    : required && by.length === 0
      ? "It needs an approval first"
      : undefined;
  const isOwn = review.authors.includes(author);
  const onClose = (): void => setDialog(undefined);
  return (
    <div className="line verdicts">
      <Button icon={Trash2} label="Discard" onClick={() => setDialog("discard")} />
      <Button
        icon={CheckIcon}
        label="Approve"
        disabled={isOwn || isBusy || approve.isPending || by.includes(author)}
        {...(isOwn && { title: "Nobody can approve their own work" })}
        onClick={() => approve.mutate()}
      />
      <Button
        icon={GitMerge}
        label="Merge"
        className="primary"
        disabled={isBusy || obstacle !== undefined}
        {...(obstacle && { title: obstacle })}
        onClick={() => setDialog("merge")}
      />
      {dialog === "merge" && <MergeDialog review={review} onClose={onClose} />}
      {dialog === "discard" && <DiscardDialog review={review} onClose={onClose} />}
    </div>
  );
}

function MergeDialog({ review: { branch, into, head, files, conflicts }, onClose }: Props): ReactNode {
  const { api } = useSession();
  const [brings, setBrings] = useState<(typeof BRINGS)[number][0]>("all");
  const merge = useMutation({
    mutationFn: () =>
      api.merge({ from: branch, head, squash: brings === "summary", only: brings === "files" ? "files" : undefined }),
    onSuccess(reply) {
      const effect = effectText(reply.messages, reply.changed.length, "added");
      go({ view: reply.conflicts.length > 0 ? "conflicts" : "timeline", source: undefined, file: undefined });
      // A merge that brings nothing writes no op, so Undo would take back something else.
      const spared = reply.skipped.filter(({ path }) => files.some((file) => file.path === path));
      if (reply.changed.length + reply.messages.added + spared.length === 0)
        toast({ text: `${branch} has nothing to bring.` });
      else announce(api, `Merged ${branch}: ${effect}.`, reply);
    },
  });
  const label = merge.isPending ? "Merging…" : "Merge";
  return (
    <Dialog
      title={escaped(`Merge ${branch} into ${into}`)}
      onClose={onClose}
      action={{ label, ready: !merge.isPending, run: merge.mutate }}
    >
      <p>It brings changes to {counted(files.length, "file")}, and with them:</p>
      <Choice label="Messages to bring" options={BRINGS} value={brings} onChange={setBrings} />
      {conflicts.length > 0 && (
        <Warning text={`It leaves ${counted(conflicts.length, "conflict")}, to resolve next.`} />
      )}
      {merge.error && <Failure error={merge.error} />}
    </Dialog>
  );
}

function DiscardDialog({ review: { branch }, onClose }: Props): ReactNode {
  const { api } = useSession();
  const [force, setForce] = useState(false);
  const discard = useMutation({
    mutationFn: () => api.discard({ source: branch, force }),
    onSuccess(reply) {
      go({ source: undefined });
      announce(api, `Discarded ${branch}.`, reply);
    },
  });
  return (
    <Dialog
      title={escaped(`Discard ${branch}`)}
      onClose={onClose}
      action={{ label: "Discard", danger: true, ready: !discard.isPending, run: discard.mutate }}
    >
      <p>The branch and its worktree go. Its work stays in the log, and undo brings both back.</p>
      {discard.error && <Failure error={discard.error} />}
      {(force || hasCode(discard.error, "UNCAPTURED_FILES")) && (
        <Check checked={force} onChange={setForce}>
          Delete its ignored files too. Undo cannot bring those back.
        </Check>
      )}
    </Dialog>
  );
}
