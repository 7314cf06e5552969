import { type ReactNode, useState } from "react";
import { Conversation } from "../chat/conversation.tsx";
import { ContextBar } from "../context/context-bar.tsx";
import { useFixed, useSession } from "../daemon/session.ts";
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
  const chosen = useFixed(["point", at], (api, options) => api.point({ at }, options), { lingers: true });
  const point = chosen.data;
  const stretch = useStretch(point?.rank);
  useKeys({ Escape: () => (vs ? go({ vs: undefined }) : file && go({ file: undefined })) });
  // A link may name the point by any ref.
  const id = chosen.isPlaceholderData ? at : (point?.op.id ?? at);
  return (
    <main className="workspace" data-pane={pane}>
      <Scrubber stretch={stretch} at={id} rank={point?.rank} />
      <div className="pane-choice">
        <Choice label="Pane" options={PANES} value={pane} onChange={setPane} />
      </div>
      <Timeline stretch={stretch} at={id} />
      {point ? (
        <>
          <PointBar point={point} standing={stretch.ops.find((op) => op.id === point.op.id)} />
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
