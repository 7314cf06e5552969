import { Option } from "commander";

export function secretsOption(): Option {
  return new Option("--secrets", "put back the secrets that this home replaced by placeholders");
}
