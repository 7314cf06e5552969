import type { ChangedPath } from "@respool/client/browser";
import { ChevronRight, File, FileSymlink } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useMemo, useState } from "react";
import { hasCode } from "../daemon/cache.ts";
import { useFixed } from "../daemon/session.ts";
import { StatusMark } from "../parts/names.tsx";
import { Failure } from "../parts/states.tsx";
import { go, usePlace } from "../place.ts";
import { classes, escaped, fileName } from "../words.ts";

const PAGE = 200;
/** With more changed files than this, their folders stay closed. */
const MOST_REVEALED = 12;

interface Shared {
  at: string;
  statuses: ReadonlyMap<string, ChangedPath["status"]>;
  /** The folders above a changed file. */
  touched: ReadonlySet<string>;
  isOpen(path: string): boolean;
  toggle(path: string): void;
}

/** The tree at a point. A folder is read when it is opened, and opens by itself to show a change or the chosen file. */
export function Tree({ at, changed }: { at: string; changed: readonly ChangedPath[] }): ReactNode {
  const { file } = usePlace();
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const statuses = useMemo(() => new Map(changed.map(({ path, status }) => [path, status])), [changed]);
  const touched = useMemo(() => new Set(changed.flatMap(({ path }) => foldersOf(path))), [changed]);
  const isOpen = (path: string): boolean =>
    chosen.get(path) ?? ((changed.length <= MOST_REVEALED && touched.has(path)) || !!file?.startsWith(`${path}/`));
  const toggle = (path: string): void => setChosen(new Map(chosen).set(path, !isOpen(path)));
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only moves the focus among its buttons.
    <div onKeyDown={moveFocus}>
      <Folder path="" depth={0} shared={{ at, statuses, touched, isOpen, toggle }} />
    </div>
  );
}

function Folder({ path, depth, shared }: { path: string; depth: number; shared: Shared }): ReactNode {
  const { at, statuses, touched, isOpen, toggle } = shared;
  const { file } = usePlace();
  const [limit, setLimit] = useState(PAGE);
  const { data, error, refetch } = useFixed(
    ["folder", at, path, limit],
    (api, options) => api.folder({ at, path: path || undefined, limit }, options),
    { lingers: true },
  );
  // While scrubbing, a folder may be gone a moment before its parent says so.
  if (error && !hasCode(error, "NOT_FOUND")) return <Failure error={error} retry={refetch} />;
  if (!data) return null;
  const entries = data.entries.filter((entry) => entry.path !== path);
  const indent = { paddingLeft: 10 + 14 * Math.min(depth, 16) };
  return (
    <ul>
      {entries.length === 0 && (
        <li className="muted entry" style={indent}>
          {depth === 0 ? "No files" : "Empty"}
        </li>
      )}
      {entries.map((entry) => {
        const [isFolder, status] = [entry.type === "folder", statuses.get(entry.path)];
        return (
          <li key={entry.path}>
            <button
              type="button"
              className={classes("entry", status, touched.has(entry.path) && "touched")}
              style={indent}
              aria-expanded={isFolder ? isOpen(entry.path) : undefined}
              aria-current={entry.path === file}
              onClick={() =>
                isFolder ? toggle(entry.path) : go({ file: entry.path === file ? undefined : entry.path })
              }
            >
              {isFolder ? <ChevronRight className="chevron" /> : entry.type === "file" ? <File /> : <FileSymlink />}
              <span className="cut grow">{escaped(fileName(entry.path))}</span>
              {entry.type !== "folder" && entry.conflict && <span className="badge warn">Conflict</span>}
              {status && <StatusMark status={status} />}
            </button>
            {isFolder && isOpen(entry.path) && <Folder path={entry.path} depth={depth + 1} shared={shared} />}
          </li>
        );
      })}
      {data.next && (
        <li>
          <button
            type="button"
            className="entry muted"
            style={indent}
            onClick={() => setLimit(Math.min(100_000, 4 * limit))}
          >
            Show more
          </button>
        </li>
      )}
    </ul>
  );
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The arrows move in the tree while the keyboard is in it. After a click they go on scrubbing. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const button = event.target as HTMLButtonElement;
  if (event.key === "Escape") button.blur();
  if (!event.key.startsWith("Arrow") || !button.matches(":focus-visible")) return;
  event.preventDefault();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) buttons[buttons.indexOf(button) + step]?.focus();
  else if (button.ariaExpanded === String(event.key === "ArrowLeft")) button.click();
}
