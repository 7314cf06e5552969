import { escaped } from "@respool/model/unsafe-text";
import picocolors from "picocolors";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "magenta" | "cyan";

/**
 * One line of output. Styles stay apart from the words until `render`, which escapes every string, so recorded text
 * cannot reach a terminal live. `raw` is the one way round that, and is only for output that no terminal reads.
 */
export type Text = string | { style: Style; text: Text } | { raw: string } | Text[];
export type Lines = Iterable<Text> | AsyncIterable<Text>;

/** A template whose values keep their styles. */
export function line(words: TemplateStringsArray, ...values: (Text | number)[]): Text {
  return words.flatMap((word, at) => {
    const value = values[at] ?? "";
    return [word, typeof value === "number" ? String(value) : value];
  });
}

function styled(style: Style): (text: Text) => Text {
  return (text) => ({ style, text });
}

export const bold = styled("bold");
export const dim = styled("dim");
export const red = styled("red");
export const green = styled("green");
export const yellow = styled("yellow");
export const blue = styled("blue");
export const magenta = styled("magenta");
export const cyan = styled("cyan");

/** Joins the parts that are present. */
export function joined(parts: (Text | false | null | undefined)[], separator: Text): Text {
  return parts
    .filter((part): part is Text => Boolean(part))
    .flatMap((part, at) => (at > 0 ? [separator, part] : [part]));
}

const colors = picocolors.createColors(true);

export function render(text: Text, color: boolean): string {
  if (typeof text === "string") return escaped(text);
  if (Array.isArray(text)) return text.map((part) => render(part, color)).join("");
  if ("raw" in text) return text.raw;
  const inner = render(text.text, color);
  return color && inner ? colors[text.style](inner) : inner;
}
