import type { ConflictedPath } from "@respool/client/browser";
import { useMutation } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { refresh } from "../daemon/cache.ts";
import { useSession } from "../daemon/session.ts";
import { useFile } from "../files/use-file.ts";
import { Path } from "../parts/names.tsx";
import { SideList } from "../parts/side-list.tsx";
import { Empty, Failure, Loaded, Loading, Warning } from "../parts/states.tsx";
import { toast } from "../parts/toasts.tsx";
import { go, usePlace } from "../place.ts";
import { Editor } from "./editor.tsx";
import { Side } from "./side.tsx";

/** The followed branch's conflicts, each with all its sides in view. */
export function Conflicts(): ReactNode {
  const { status } = useSession();
  const { file } = usePlace();
  if (!status) return <Loading />;
  const { conflicts, head } = status;
  const chosen = conflicts.find(({ path }) => path === file) ?? conflicts[0];
  if (!chosen) {
    return (
      <Empty icon={CircleCheck} title="No conflicts">
        Where a merge or a join finds the same lines changed on two sides, the file shows here.
      </Empty>
    );
  }
  const items = conflicts.map(({ path }) => ({ key: path, content: <Path path={path} /> }));
  return (
    <SideList label="Conflicts" items={items} chosen={chosen.path} onChoose={(path) => go({ file: path })}>
      <Conflict key={chosen.path} conflicted={chosen} head={head} />
    </SideList>
  );
}

function Conflict({ conflicted, head }: { conflicted: ConflictedPath; head: string }): ReactNode {
  const { api, status } = useSession();
  const { path, authors } = conflicted;
  const file = useFile(head, path);
  const settle = useMutation({
    async mutationFn(how: { take?: number; edit?: { text: string; base: string } }) {
      const patched =
        how.edit && (await api.patch({ files: { [path]: { text: how.edit.text } }, base: how.edit.base }));
      // The file changed meanwhile, in lines that the edit changed too.
      if (patched?.conflicts.some((one) => one.path === path)) return { text: `${path} still has a conflict.` };
      const { warnings } = patched ? { warnings: [] } : await api.resolve({ path, take: how.take });
      return { text: `Resolved ${path}.`, warnings };
    },
    onSuccess: toast,
    onSettled: refresh,
  });
  return (
    <Loaded query={file}>
      {({ entry, text, at }) => {
        const { sides = [], bases = [] } = (entry?.type !== "folder" && entry?.conflict) || {};
        const hasMarkers = text !== undefined && /^<{7,} side 1\r?$/m.test(text);
        return (
          <>
            <header className="heading">
              <h1>
                <Path path={path} />
              </h1>
            </header>
            {status?.changed.some((one) => one.path === path) && (
              <Warning text="It has been edited on disk since. Those edits are kept, though they do not show here." />
            )}
            {settle.error && <Failure error={settle.error} />}
            <div className="sides">
              {sides.map((side, index) => (
                <Side
                  key={index}
                  path={path}
                  number={index + 1}
                  author={authors?.[index]}
                  side={side}
                  base={bases[Math.max(0, index - 1)] ?? null}
                  onTake={settle.isPending ? undefined : () => settle.mutate({ take: index + 1 })}
                />
              ))}
            </div>
            <p className="muted">
              {hasMarkers
                ? "Taking a side settles only the lines that clash. What merged cleanly stays."
                : "These cannot be merged line by line, so one side has to stand."}
            </p>
            {hasMarkers && (
              <Editor text={text} at={at} isBusy={settle.isPending} onSave={(edit) => settle.mutate({ edit })} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
