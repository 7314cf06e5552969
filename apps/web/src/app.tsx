import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { LoginContext, login } from "./daemon/login.ts";
import { Boundary } from "./parts/boundary.tsx";
import { Empty, Loading } from "./parts/states.tsx";
import { Toasts } from "./parts/toasts.tsx";
import { usePlace } from "./place.ts";
import { SessionPage } from "./session/session-page.tsx";
import { SessionList } from "./sessions/session-list.tsx";
import { useSignal } from "./signal.ts";

export function App(): ReactNode {
  const state = useSignal(login);
  const { session } = usePlace();
  if (state === "entering") return <Loading what="Logging in" />;
  if ("problem" in state) {
    return (
      <Empty icon={KeyRound} title="Not logged in">
        {state.problem} Run <code>respool ui</code> for a new link.
      </Empty>
    );
  }
  return (
    <LoginContext value={state}>
      <Boundary key={session}>{session ? <SessionPage id={session} /> : <SessionList />}</Boundary>
      <Toasts />
    </LoginContext>
  );
}
