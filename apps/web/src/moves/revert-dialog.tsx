import type { PointReply } from "@respool/client/browser";
import type { ReactNode } from "react";
import { useSession } from "../daemon/session.ts";
import { usePoint } from "../daemon/use-point.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Loaded, Warnings } from "../parts/states.tsx";
import { slide } from "../place.ts";
import { counted } from "../words.ts";
import { announce, warningsOf } from "./announce.ts";
import { FileList, PointLine, Setback, useMovedBranch } from "./move-parts.tsx";
import { usePreviewed } from "./use-previewed.ts";

export function RevertDialog({ point, onClose }: { point: PointReply; onClose(): void }): ReactNode {
  const { on, branch: followed } = useSession();
  const branch = useMovedBranch(point.op);
  const [api, range] = [on(branch.name), point.prompt ?? point.op.id];
  const prompt = usePoint(range);
  const move = usePreviewed({
    api,
    key: ["revert", branch.name, range],
    preview: () => api.revert({ range, dryRun: true }),
    make: (_, ifHead) => api.revert({ range, ifHead }),
    onDone(reply) {
      if (branch.name !== followed.name) slide({ branch: branch.name });
      announce(api, `Reverted the turn: ${counted(reply.changed.length, "file")} changed.`, reply);
      onClose();
    },
  });
  const ready = move.isReady && move.preview.data?.shown.changed.length !== 0;
  return (
    <Dialog title="Revert this turn" onClose={onClose} action={{ label: "Revert", ready, run: move.run }}>
      {prompt.data && <PointLine op={prompt.data.op} />}
      {branch.chooser}
      <Setback move={move} />
      <Loaded query={move.preview} what="Working out what would change">
        {({ shown }) => (
          <>
            <Warnings texts={warningsOf(shown)} />
            <FileList changed={shown.changed} />
            <p className="muted">
              Only this turn's file changes are taken back. Later work and the conversation stay, and you can undo it.
            </p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
