import { type ReactNode, useEffect } from "react";
import { useOnce, useSession } from "../daemon/session.ts";
import { Failure, Loading } from "../parts/states.tsx";
import { slide, usePlace } from "../place.ts";

const FULL_ID = /^[0-9a-f]{64}$/;

/**
 * A link may name its points by any ref, and one such as `HEAD~2` moves. So each is read once and replaced by its id,
 * and `children` only ever meet ids.
 */
export function PinnedRefs({ children }: { children: ReactNode }): ReactNode {
  const place = usePlace();
  const field = (["at", "vs"] as const).find((name) => place[name] !== undefined && !FULL_ID.test(place[name]));
  return field ? <Pinning field={field} named={place[field]} /> : children;
}

function Pinning({ field, named }: { field: "at" | "vs"; named: string | undefined }): ReactNode {
  const { api, branch } = useSession();
  const { data, error } = useOnce(["ref", branch.name, named], () => api.point({ at: named }));
  useEffect(() => {
    if (data) slide({ [field]: data.op.id });
  }, [data, field]);
  return (
    <main className="column">
      {error ? (
        <>
          <Failure error={error} />
          <p>
            <button type="button" onClick={() => slide({ [field]: undefined })}>
              {field === "at" ? "Go to the head" : "Stop comparing"}
            </button>
          </p>
        </>
      ) : (
        <Loading />
      )}
    </main>
  );
}
