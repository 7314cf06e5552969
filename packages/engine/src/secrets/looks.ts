/** A value is judged by its start, so that a long one costs no more. */
const SAMPLE_LENGTH = 200;
const STAND_IN =
  /example|placeholder|change-?_?me|your[-_ ]|[-_]here\b|redacted|dummy|sample|\.\.\.|…|\*\*\*|xxxx|0{8}|^(.)\1*$/i;
/** A template, a variable, a path or a URL, or a call. A random value seldom starts as one of these does. */
const REFERENCES = [
  /^[<[{]|\$\{|\{\{|^%(?:[A-Z_]+%|\(\w+\))/,
  /^\$(?:\(|[A-Z_]{2,}\d?\b|[a-z_]\w*$)/,
  /^(?:[~.]{0,2}\/\.?[A-Z]?[a-z_.-]{2,}\/|[a-z]+:\/\/)/,
  /^(?:[a-z_]{3,}(?:[A-Z][a-z]+)*|[A-Za-z_]+(?:\.\w+)+)[([]/,
];
const COMMON_WORD =
  /^(?:my|the|test|db)?[-_]?(?:pass(?:word|wd)?|secret|token|string|true|false|null|none|undefined|required|optional|admin|root|user|postgres|mysql|guest|test)$/i;

/** Whether it only stands for a secret, as `$TOKEN`, `<password>` and `your-key-here` do. */
export function isStandIn(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  return STAND_IN.test(sample) || REFERENCES.some((pattern) => pattern.test(sample)) || COMMON_WORD.test(sample);
}

/** Whether it seems drawn at random, where a name or a phrase has long runs of letters in one case. */
export function looksRandom(value: string): boolean {
  if (value.length < 16) return false;
  const sample = value.slice(0, SAMPLE_LENGTH);
  if (/^[0-9a-f-]+$/i.test(sample)) return /\d/.test(sample) && /[a-f]/i.test(sample);
  if (/^(?:[a-z0-9]+|[A-Z0-9]+)$/.test(sample) && /\d\D/.test(sample)) return true;
  if (/[^\w+/=.~:|!-]/.test(sample) || !/[a-z]/i.test(sample)) return false;
  const words = sample.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const mean = words.join("").length / words.length;
  return mean < (/\d/.test(sample) ? 3.8 : 3) && sample.split(/[_./-]/).some((part) => part.length >= 8);
}
