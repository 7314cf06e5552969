import { InvalidArgumentError } from "commander";

/** Whether only this machine can reach a URL. */
export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** A parser for an option whose value is an address that an invite's path and token can follow. */
export function baseUrl(value: string): string {
  if (/^https?:\/\/[^\s?#@]+$/.test(value) && URL.canParse(value)) return value;
  throw new InvalidArgumentError("Give an http or https URL with no query, such as https://respool.example.com.");
}
