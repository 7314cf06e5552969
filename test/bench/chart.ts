import { type Results, type Section, titleOf } from "./results.ts";
import { amount, figure, hasRatio, judge, type Row, type Samples } from "./row.ts";

const WIDTH = 980;
const MARGIN = 16;
/** Where each column lies. Respool's own figure ends at `figure`. */
const X = { figure: 490, left: 520, right: 900, verdict: WIDTH - MARGIN };
const LABEL_CHARACTERS = 54;
const ROW_HEIGHT = 22;
const TOP = 112;

/** Marks differ in shape as well as colour. Each is drawn around the origin. */
const MARKS = new Map([
  ["shadow git", '<rect x="-4.5" y="-4.5" width="9" height="9" fill="#e06c00"/>'],
  ["jj", '<path d="M0-6 6 5H-6z" fill="#2f81f7"/>'],
  ["jj with watchman", '<path d="M0-6 6 0 0 6-6 0z" fill="#bf5af2"/>'],
]);
const OTHER_MARK = '<circle r="4" class="ring"/>';

const LIGHT = { paper: "#fff", band: "#f3f5f7", ink: "#1f2328", faint: "#59636e", met: "#1a7f37", missed: "#cf222e" };
const DARK = { paper: "#0d1117", band: "#181e27", ink: "#f0f6fc", faint: "#9198a1", met: "#3fb950", missed: "#ff7b72" };

/** Gives the x of a ratio. */
type Scale = (ratio: number) => number;

/** The main rows, as each peer's figure over Respool's, on a log scale. */
export function chartOf(results: Results): string {
  const sections = results.sections
    .map((section) => ({ ...section, rows: section.rows.filter(isCharted) }))
    .filter(({ rows }) => rows.length > 0);
  const ratios = sections.flatMap(({ rows }) => rows.flatMap((row) => peersOf(row).map((peer) => ratioOf(row, peer))));
  const [low, high] = [Math.log10(Math.min(0.1, ...ratios) / 1.3), Math.log10(Math.max(10, ...ratios) * 1.3)];
  const x: Scale = (ratio) => Math.round(X.left + ((X.right - X.left) * (Math.log10(ratio) - low)) / (high - low));

  const lines = sections.flatMap((section) => [heading(section), ...section.rows.map((row) => rowMarks(row, x))]);
  const bottom = TOP + lines.length * ROW_HEIGHT;
  const height = bottom + MARGIN;
  const powers = Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, at) => Math.ceil(low) + at);
  const middleOf = (at: number): number => TOP + (at + 0.5) * ROW_HEIGHT;
  const band = (at: number): string =>
    `<rect x="8" y="${TOP + at * ROW_HEIGHT}" width="${WIDTH - 16}" height="${ROW_HEIGHT}" class="band"/>`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    "<title>Respool against its peers, on a log scale</title>",
    `<style>text{font:13px system-ui,sans-serif}.bold{font-weight:bold}${colours(LIGHT)}`,
    `@media (prefers-color-scheme:dark){${colours(DARK)}}</style>`,
    `<rect width="${WIDTH}" height="${height}" rx="6" class="paper"/>`,
    ...header(results, x),
    ...lines.flatMap((_, at) => (at % 2 === 0 ? [band(at)] : [])),
    ...powers.map((power) => gridLine(power, x, bottom)),
    ...lines.map((line, at) => `<g transform="translate(0 ${middleOf(at)})">${line}</g>`),
    "</svg>\n",
  ].join("\n");
}

/** Every row with a target, and every time against another checkpoint store, whoever wins. */
function isCharted({ targets, unit = "time", samples }: Row): boolean {
  return targets !== undefined || (unit === "time" && samples.some(({ name }) => MARKS.has(name)));
}

function peersOf(row: Row): Samples[] {
  return row.samples.slice(1).filter((peer) => hasRatio(row, peer));
}

function ratioOf(row: Row, peer: Samples): number {
  const [ours = peer] = row.samples;
  return figure(row, peer) / figure(row, ours);
}

function colours({ paper, band, ink, faint, met, missed }: typeof LIGHT): string {
  return (
    `.paper{fill:${paper}}.band{fill:${band}}text{fill:${ink}}.faint{fill:${faint}}.met{fill:${met}}.missed{fill:${missed}}` +
    `.grid{stroke:${faint};opacity:.35}.level{stroke:${ink}}.ring{fill:none;stroke:${ink};stroke-width:1.5}`
  );
}

function header({ machine }: Results, x: Scale): string[] {
  const legend: [string, string][] = [
    ...MARKS,
    ["the row's own baseline, such as node -e 0 or an idle daemon", OTHER_MARK],
  ];
  let left = MARGIN + 6;
  const keys = legend.map(([name, mark]) => {
    const key = `<g transform="translate(${left} 66)">${mark}${text(12, 0, name)}</g>`;
    left += 44 + 7 * name.length;
    return key;
  });
  return [
    text(MARGIN, 22, "What each peer takes, as a multiple of what Respool takes", "bold"),
    text(MARGIN, 42, machine[0] ?? "", "faint"),
    ...keys,
    text(x(1) - 10, 86, "← peer ahead", "faint", "end"),
    text(x(1) + 10, 86, "Respool ahead →", "faint"),
    text(X.figure, TOP - 8, "Respool", "faint", "end"),
    text(X.verdict, TOP - 8, "Target", "faint", "end"),
  ];
}

function gridLine(power: number, x: Scale, bottom: number): string {
  const [at, label] = [x(10 ** power), power < 0 ? `1/${10 ** -power}` : `${10 ** power}×`];
  const line = `<path d="M${at} ${TOP}V${bottom}" class="${power === 0 ? "level" : "grid"}"/>`;
  return line + text(at, TOP - 8, label, "faint", "middle");
}

function heading(section: Section): string {
  return text(MARGIN, 0, titleOf(section), "bold");
}

function rowMarks(row: Row, x: Scale): string {
  const [ours] = row.samples;
  const outcomes = judge(row).map(({ outcome }) => outcome);
  const outcome = outcomes.find((outcome) => outcome !== "met") ?? outcomes[0];
  return [
    label(row.work.replaceAll("`", "")),
    ours ? text(X.figure, 0, amount(figure(row, ours), row.unit), "", "end") : "",
    ...peersOf(row).map((peer) => {
      const title = `<title>${escaped(peer.name)}: ${amount(figure(row, peer), row.unit)}</title>`;
      return `<g transform="translate(${x(ratioOf(row, peer))})">${title}${MARKS.get(peer.name) ?? OTHER_MARK}</g>`;
    }),
    outcome ? text(X.verdict, 0, outcome, outcome === "met" ? "met" : "missed", "end") : "",
  ].join("");
}

/** One that could run into its figure is set smaller. */
function label(work: string): string {
  const shrink = Math.min(1, LABEL_CHARACTERS / work.length).toFixed(2);
  return `<g transform="translate(${MARGIN + 10}) scale(${shrink})">${text(0, 0, work)}</g>`;
}

/** `y` is the middle of the line. */
function text(x: number, y: number, content: string, style = "", anchor = "start"): string {
  return `<text x="${x}" y="${y + 4.5}" class="${style}" text-anchor="${anchor}">${escaped(content)}</text>`;
}

function escaped(content: string): string {
  return content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
