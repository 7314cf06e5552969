import type { ChangedPath, PointReply } from "@respool/client/browser";
import { FileCheck, FolderX } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useFixed, useSession } from "../daemon/session.ts";
import { useKeys } from "../keys.ts";
import { Empty, Loaded } from "../parts/states.tsx";
import { usePlace } from "../place.ts";
import { counted, short } from "../words.ts";
import { ChangeList } from "./change-list.tsx";
import { FileView } from "./file-view.tsx";
import { Tree } from "./tree.tsx";

const MOST_CHANGES = 200;
const NONE: ChangedPath[] = [];

/** The files as they were at a point: the tree, and under it the chosen file, or else what had just changed. */
export function Files({ point }: { point: PointReply }): ReactNode {
  const { status, branch } = useSession();
  const { vs, file } = usePlace();
  const { op, before, prompt } = point;
  const from = vs ?? before ?? prompt ?? op.id;
  const title = vs ? `since ${short(vs)}` : before ? "in this step" : "since this turn's prompt";
  const changes = useFixed(
    ["changes", from, op.id, title],
    async (api, options) => ({
      ...(await api.diff({ from, to: op.id, stat: true, limit: MOST_CHANGES }, options)),
      title,
    }),
    { lingers: true },
  );
  const ref = useRef<HTMLDivElement>(null);
  useKeys({ f: () => ref.current?.querySelector("button")?.focus() });
  const uncaptured = op.id === branch.head ? (status?.changed.length ?? 0) : 0;
  return (
    <>
      <h2 className="pane-title">
        Files
        {uncaptured > 0 && (
          <span className="muted">{counted(uncaptured, "change")} on disk since, not yet captured</span>
        )}
      </h2>
      {(op.imported || op.late) && !vs ? (
        <Empty icon={FolderX} title="No record of the files">
          {op.imported ? "This point was imported from a transcript." : "This message was recorded late."} A rewind to
          it moves only the conversation.
        </Empty>
      ) : (
        <>
          <div ref={ref} className="scroll tree">
            <Tree at={op.id} changed={changes.data?.files ?? NONE} />
          </div>
          <div className="scroll viewer" aria-busy={changes.isPlaceholderData}>
            {file ? (
              <FileView key={file} at={op.id} path={file} changes={changes.data} />
            ) : (
              <Loaded query={changes}>
                {(diff) =>
                  diff.files.length > 0 ? (
                    <ChangeList {...diff} heading={`changed ${diff.title}`} />
                  ) : (
                    <Empty
                      icon={FileCheck}
                      title={vs ? `The files are the same at ${short(vs)}` : "No file changed here"}
                    >
                      {vs === op.id
                        ? "Now choose the other point."
                        : "Choose a file to see it as it was. It stays open as you scrub."}
                    </Empty>
                  )
                }
              </Loaded>
            )}
          </div>
        </>
      )}
    </>
  );
}
