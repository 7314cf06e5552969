const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const two = (value: number): string => String(value).padStart(2, "0");

/** At most six columns, as `ls` does it: the hour for today, the day for this year, else the year. */
export function briefTime(time: number, now: Date = new Date()): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "?";
  if (date.getFullYear() !== now.getFullYear()) return String(date.getFullYear());
  if (date.toDateString() !== now.toDateString()) return `${MONTHS[date.getMonth()]} ${two(date.getDate())}`;
  return `${two(date.getHours())}:${two(date.getMinutes())}`;
}

/** Local time with its offset, as in `2026-03-04 14:02:11 +0100`. */
export function fullTime(time: number): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return String(time);
  const day = `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day} ${date.toTimeString().replace(/GMT(\S+).*/, "$1")}`;
}

export function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} days ago`;
}
