import { type ReactNode, useState } from "react";
import { Conversation } from "../chat/conversation.tsx";
import { ContextBar } from "../context/context-bar.tsx";
import { useSession } from "../daemon/session.ts";
import { usePoint } from "../daemon/use-point.ts";
import { Files } from "../files/files.tsx";
import { useKeys } from "../keys.ts";
import { Boundary } from "../parts/boundary.tsx";
import { Choice } from "../parts/buttons.tsx";
import { Failure, Loading } from "../parts/states.tsx";
import { go, usePlace } from "../place.ts";
import { Scrubber } from "../timeline/scrubber.tsx";
import { Timeline } from "../timeline/timeline.tsx";
import { useStretch } from "../timeline/use-stretch.ts";
import { PointBar } from "./point-bar.tsx";

const PANES = [
  ["timeline", "Timeline"],
  ["chat", "Conversation"],
  ["files", "Files"],
] as const;

/** The timeline, beside the conversation and the files at its chosen point. A narrow window shows one at a time. */
export function Workspace(): ReactNode {
  const { branch } = useSession();
  const { at = branch.head, vs, file } = usePlace();
  const [pane, setPane] = useState<(typeof PANES)[number][0]>("timeline");
  const [selected, setSelected] = useState<ReadonlySet<string>>();
  const chosen = usePoint(at, { lingers: true });
  const point = chosen.data;
  const stretch = useStretch(chosen.isPlaceholderData ? undefined : point?.rank);
  useKeys({ Escape: () => (vs ? go({ vs: undefined }) : file && go({ file: undefined })) });
  return (
    <main className="workspace" data-pane={pane}>
      <Scrubber stretch={stretch} at={at} rank={point?.rank} />
      <div className="pane-choice">
        <Choice label="Pane" options={PANES} value={pane} onChange={setPane} />
      </div>
      <Timeline stretch={stretch} at={at} />
      {point ? (
        <>
          <PointBar at={at} point={point} standing={stretch.ops.find((op) => op.id === point.op.id)} />
          <section className="pane chat" aria-label="Conversation">
            <Boundary>
              <Conversation point={point} selected={selected} />
            </Boundary>
          </section>
          <section className="pane files" aria-label="Files">
            <Boundary>
              <Files point={point} />
            </Boundary>
          </section>
        </>
      ) : (
        <div className="no-point">
          {chosen.error ? <Failure error={chosen.error} retry={chosen.refetch} /> : <Loading />}
        </div>
      )}
      <ContextBar onSelect={setSelected} />
    </main>
  );
}
