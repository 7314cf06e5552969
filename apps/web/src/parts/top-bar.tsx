import { SunMoon, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useKeys } from "../keys.ts";
import { toggleTheme } from "../theme.ts";
import { IconButton } from "./buttons.tsx";

export function TopBar({ children }: { children?: ReactNode }): ReactNode {
  useKeys({ t: toggleTheme });
  return (
    <header className="top-bar">
      <a className="brand" href="#/" title="All sessions">
        <img src="icon.svg" alt="All sessions" width={22} height={22} />
        <span className="label">Respool</span>
      </a>
      {children ?? <span className="grow" />}
      <IconButton icon={SunMoon} label="Light or dark" keys="T" onClick={toggleTheme} />
    </header>
  );
}

export function Disconnected(): ReactNode {
  return (
    <div className="notice bad banner" role="alert">
      <Unplug />
      <div>
        <strong>Disconnected.</strong> This may be out of date. It goes on by itself once the daemon is back;{" "}
        <code>respool serve --detach</code> starts it.
      </div>
    </div>
  );
}
