import type { ChangedPath } from "@respool/client/browser";
import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { authorColour, branchColour } from "../colours.ts";
import { escaped, fileName } from "../words.ts";

export function Author({ name }: { name: string }): ReactNode {
  return <bdi className={`author ${authorColour(name)}`}>{escaped(name)}</bdi>;
}

export function Authors({ names }: { names: readonly string[] }): ReactNode {
  return (
    <span className="authors">
      {names.map((name) => (
        <Author key={name} name={name} />
      ))}
    </span>
  );
}

export function BranchTag({ name }: { name: string }): ReactNode {
  return (
    <span className={`tag ${branchColour(name)}`} title={escaped(name)}>
      <GitBranch />
      <bdi>{escaped(name)}</bdi>
    </span>
  );
}

/** A path, with its folder the first to be cut short. */
export function Path({ path }: { path: string }): ReactNode {
  const name = fileName(path);
  return (
    <span className="path" title={escaped(path)}>
      <span className="muted">{escaped(path.slice(0, path.length - name.length))}</span>
      <span>{escaped(name)}</span>
    </span>
  );
}

export function StatusMark({ status }: Pick<ChangedPath, "status">): ReactNode {
  return (
    <abbr className={`mark ${status}`} title={status}>
      {status[0]?.toUpperCase()}
    </abbr>
  );
}
