export const GAPS_FOLDER = "gaps";

/** Where, in the home, a recorder notes each report that it could not make: one line of `{time, reason, report}`. */
export function gapFile(home: string, agent: string, id: string): string {
  return `${home}/${GAPS_FOLDER}/${agent}-${id.replace(/[^\w-]/g, "_").slice(0, 200)}.jsonl`;
}
