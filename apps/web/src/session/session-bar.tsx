import { GitMerge, GitPullRequest, History, Keyboard, type LucideIcon, Redo2, Search, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { fragmentOf, type Place } from "../address.ts";
import { useSession } from "../daemon/session.ts";
import { useKeys } from "../keys.ts";
import { step } from "../moves/announce.ts";
import { IconButton } from "../parts/buttons.tsx";
import { TopBar } from "../parts/top-bar.tsx";
import { go, usePlace } from "../place.ts";
import { SyncState } from "../sessions/sync-state.tsx";
import { escaped, short } from "../words.ts";
import { SearchDialog } from "./search-dialog.tsx";
import { ShortcutsDialog } from "./shortcuts-dialog.tsx";

export function SessionBar({ isLive }: { isLive: boolean }): ReactNode {
  const { id, api, branch, branches, status } = useSession();
  const [dialog, setDialog] = useState<"search" | "keys">();
  const [undo, redo] = [(): void => void step(api, "undo"), (): void => void step(api, "redo")];
  useKeys({
    "/": () => setDialog("search"),
    "Mod+k": () => setDialog("search"),
    "?": () => setDialog("keys"),
    "Mod+z": undo,
    "Mod+Z": redo,
    1: () => go({ view: "timeline" }),
    2: () => go({ view: "review" }),
    3: () => go({ view: "conflicts" }),
    s: () => go({ session: undefined }),
  });
  return (
    <TopBar>
      <h1 className="cut">{escaped(status?.name ?? short(id))}</h1>
      <select
        aria-label="Branch to follow"
        title="The branch to follow. No folder is switched."
        value={branch.name}
        onChange={({ target }) => go({ branch: target.value, at: undefined, vs: undefined })}
      >
        {branches.map(({ name }) => (
          <option key={name} value={name}>
            {escaped(name)}
          </option>
        ))}
      </select>
      <span className="muted cut wide-only dir">{escaped(branch.checkouts[0] ?? "")}</span>
      <nav className="views" aria-label="Views">
        <View view="timeline" icon={History} label="Timeline" />
        <View view="review" icon={GitPullRequest} label="Review" count={branches.length - 1} />
        <View view="conflicts" icon={GitMerge} label="Conflicts" count={status?.conflicts.length} />
      </nav>
      <span className="wide-only">{status?.shared && <SyncState status={status} />}</span>
      <span className={`sync wide-only ${isLive ? "good" : "bad"}`}>{isLive ? "Live" : "Offline"}</span>
      <IconButton icon={Search} label="Search" keys="/" onClick={() => setDialog("search")} />
      <IconButton icon={Undo2} label="Undo your last rewind, merge or rewrite" keys="Ctrl+Z" onClick={undo} />
      <IconButton icon={Redo2} label="Redo your last undo" keys="Ctrl+Shift+Z" onClick={redo} />
      <span className="wide-only">
        <IconButton icon={Keyboard} label="Keyboard shortcuts" keys="?" onClick={() => setDialog("keys")} />
      </span>
      {dialog === "search" && <SearchDialog onClose={() => setDialog(undefined)} />}
      {dialog === "keys" && <ShortcutsDialog onClose={() => setDialog(undefined)} />}
    </TopBar>
  );
}

function View(props: { view: Place["view"]; icon: LucideIcon; label: string; count?: number }): ReactNode {
  const place = usePlace();
  const isCurrent = (place.view ?? "timeline") === props.view;
  return (
    <a href={fragmentOf({ ...place, view: props.view })} aria-current={isCurrent ? "page" : undefined}>
      <props.icon />
      {props.label}
      {!!props.count && <span className="count">{props.count}</span>}
    </a>
  );
}
