const VIEWS = ["timeline", "review", "conflicts"] as const;
const FIELDS = ["branch", "at", "vs", "file", "source", "code"] as const;

/** All that a link can name. */
export interface Place {
  session?: string;
  view?: (typeof VIEWS)[number];
  /** The branch whose head is followed. By default, the checkout's. */
  branch?: string;
  /** The chosen point. Without one, the head. */
  at?: string;
  /** The point that it is compared with. */
  vs?: string;
  file?: string;
  /** The branch under review. */
  source?: string;
  /** A link's one-time code. It is never written back. */
  code?: string;
}

export function placeOf(fragment: string): Place {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/s.exec(fragment) ?? [];
  const [, session, view] = /^\/s\/(\w+)(?:\/(\w+))?/.exec(path) ?? [];
  const given = new URLSearchParams(query);
  const place: Place = { session, view: VIEWS.find((known) => known === view) };
  for (const field of FIELDS) place[field] = given.get(field) || undefined;
  return place;
}

export function fragmentOf(place: Place): string {
  if (!place.session) return "#/";
  const query = new URLSearchParams();
  for (const field of FIELDS) if (place[field] && field !== "code") query.set(field, place[field]);
  const view = place.view && place.view !== "timeline" ? `/${place.view}` : "";
  return `#/s/${place.session}${view}${query.size > 0 ? `?${query}` : ""}`;
}
