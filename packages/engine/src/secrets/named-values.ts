import { isStandIn, looksRandom } from "./looks.ts";
import type { SecretSpan } from "./span.ts";

// No value holds a double quote, so taking one out of a JSON text leaves that text's structure as it was.
// A short one may hold a line break, which is how the plain view reads a backslash before an `n`.
const QUOTED = /"([^"\n]*|[^" ]{0,200})"|'([^"'\n]*|[^"' ]{0,200})'/.source;
const WORD = "KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|PWD|CREDENTIALS?|AUTH";
/** `NAME=value`, as `env` prints it and a shell takes it. */
const VARIABLE = new RegExp(`(?:${WORD})(?:_[A-Z0-9_]{1,24})?=(?:${QUOTED}|([^\\s"'\`]+))`, "g");
/** The same in a program, a settings file, a flag, a header or a query. */
const SETTING = new RegExp(
  `(?:${WORD})(?:["']?[ \\t]{0,24}(?::=|=>|[:=])[ \\t]{0,24}|(?<=--[a-z-]{1,30}) )(?:${QUOTED}|([^\\s"'\`&?,;<>(){}[\\]]+))`,
  "gi",
);
const HEADER = /(?:Bearer|Authorization["']?[:=] ?["']?(?:Basic|Token)) ([\w.~+/-]{8}[\w.~+/-]*=*)/gi;
const URL_PASSWORD = /:\/\/[^\s"'/:@]{0,200}:([^\s"'/]{1,200})(?=@[\w[])/g;
const CURL_PASSWORD = /curl (?:[^\n"]{0,120} )?(?:-u|--user) ["']?[^\s"':]{1,100}:([^\s"']{6,200})/g;

const PASSWORD_NAME = /(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd))$/i;
const SECRET_NAME =
  /(?:(?:api|secret|private|access|auth|account|signing|encryption|master|license|subscription)[_-]?key|token|secret|credentials?|_auth|^auth)$/i;
const HARMLESS_NAME = /public|publishable|page_?token|continuation|_(?:id|file|path|dir|url|uri|name|sock|type|hash)$/i;
/** With no quotes around it: a number, a member or a type. */
const CODE = /^[\d.eE+-]+$|^[A-Za-z_][A-Za-z_]+\d?(?:\.|->|::)[A-Za-z_]|^[A-Za-z]+\d+Array$/;

/** Values that only their name, or their place in a header or a URL, shows to be secret. */
export function namedValues(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const scan = (pattern: RegExp, kindOf: (value: string, match: RegExpExecArray) => string | false): void => {
    for (const match of text.matchAll(pattern)) {
      const value = match[1] ?? match[2] ?? match[3] ?? "";
      const kind = value.length >= 4 && kindOf(value, match);
      if (!kind || isStandIn(value)) continue;
      const start = match.index + match[0].lastIndexOf(value);
      spans.push({ kind, start, end: start + value.length });
    }
  };
  scan(VARIABLE, (value, match) => {
    const name = nameAt(text, match.index);
    if (HARMLESS_NAME.test(name) || isAcrossStrings(value)) return false;
    if (PASSWORD_NAME.test(name)) return value.length >= 6 && "password";
    const isLikely = SECRET_NAME.test(name) && value.length >= 8 && /^\S*$/.test(value) && /\D/.test(value);
    return (isLikely || looksRandom(value)) && kindNamed(name);
  });
  scan(SETTING, (value, match) => {
    const name = nameAt(text, match.index);
    const isBare = match[3] !== undefined;
    if (HARMLESS_NAME.test(name) || isAcrossStrings(value)) return false;
    if (isBare && (CODE.test(value) || isStatement(match, value))) return false;
    if (!PASSWORD_NAME.test(name)) return SECRET_NAME.test(name) && looksRandom(value) && kindNamed(name);
    return value.length >= 8 && !value.includes(" ") && /[\d!@#$%^&*]/.test(value) && "password";
  });
  scan(HEADER, (value, [whole]) => (/^\S+ ?["']?basic /i.test(whole) ? isLogin(value) : looksRandom(value)) && "token");
  scan(URL_PASSWORD, () => "password");
  scan(CURL_PASSWORD, () => "password");
  return spans;
}

/** The whole name of which a word starts at `index`. */
function nameAt(text: string, index: number): string {
  let [start, end] = [index, index];
  while (index - start < 40 && /[\w-]/.test(text.charAt(start - 1))) start--;
  while (end - index < 40 && /\w/.test(text.charAt(end))) end++;
  return text.slice(start, end);
}

/** Whether the quotes around it may be the end of one JSON string and the start of the next. */
function isAcrossStrings(value: string): boolean {
  return /^\s*[,:\]}]/.test(value);
}

/** Whether a bare value is a name in a program, as in `pass = read(…)`. A connection string has no spaces around its `=`. */
function isStatement({ 0: whole, index, input }: RegExpExecArray, value: string): boolean {
  return /\s=\s/.test(whole) && /^[!*&]?\w+$/.test(value) && /[(;,]/.test(input.charAt(index + whole.length));
}

function isLogin(base64: string): boolean {
  return /^[ -~]*:[ -~]+$/.test(Buffer.from(base64.slice(0, 400), "base64").toString("latin1"));
}

function kindNamed(name: string): string {
  if (/secret_?access_?key/i.test(name)) return "aws-secret-key";
  return /token/i.test(name) ? "token" : /key/i.test(name) ? "api-key" : "secret";
}
