import { isDeepStrictEqual } from "node:util";
import { RespoolError } from "@respool/model/errors";
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type { Item } from "../integration.ts";

/** A settings file's text, which may have comments. Edits leave the rest of it as it is. */
export class JsonSettings {
  text: string;
  readonly #file: string;

  constructor(file: string, text: string) {
    this.#file = file;
    this.text = text.trim() === "" ? "{}\n" : text;
    const errors: ParseError[] = [];
    parse(this.text.replace(/^\ufeff/, " "), errors, { allowTrailingComma: true });
    if (errors[0]) {
      const line = this.text.slice(0, errors[0].offset).split("\n").length;
      throw this.#unfit(`it is not JSON (${printParseErrorCode(errors[0].error)} on line ${line})`);
    }
  }

  has({ path, value }: Item): boolean {
    const list = this.#at(path);
    return Array.isArray(list) && list.some((item) => isDeepStrictEqual(item, value));
  }

  /** Gives the lists and objects that had to be made for it, outermost first. */
  add({ path, value }: Item): string[][] {
    const made: string[][] = [];
    for (let length = 0; length <= path.length; length++) {
      const [at, isList] = [path.slice(0, length), length === path.length];
      const found = this.#at(at);
      if (found === undefined) made.push(at);
      else if (typeof found !== "object" || found === null || Array.isArray(found) !== isList)
        throw this.#unfit(`${at.join(".") || "its value"} is not ${isList ? "a list" : "an object"}`);
    }
    if (!this.has({ path, value })) this.#edit([...path, -1], value);
    return made;
  }

  remove({ path, value }: Item): void {
    const list = this.#at(path);
    const index = Array.isArray(list) ? list.findIndex((item) => isDeepStrictEqual(item, value)) : -1;
    if (index >= 0) this.#edit([...path, index], undefined);
  }

  /** Removes a list or an object, if nothing is left in it. */
  prune(path: string[]): void {
    const found = this.#at(path);
    if (typeof found === "object" && found !== null && Object.keys(found).length === 0) this.#edit(path, undefined);
  }

  #at(path: string[]): unknown {
    const root: unknown = parse(this.text.replace(/^\ufeff/, " "));
    return path.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], root);
  }

  #edit(path: JSONPath, value: unknown): void {
    const [mark, text] = this.text.startsWith("\ufeff") ? ["\ufeff", this.text.slice(1)] : ["", this.text];
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
    this.text = mark + applyEdits(text, modify(text, path, value, { formattingOptions }));
  }

  #unfit(why: string): RespoolError {
    return new RespoolError(
      "BAD_CONFIG",
      `Cannot change ${this.#file}: ${why}.`,
      "Mend it, and try again. Nothing was changed.",
    );
  }
}
