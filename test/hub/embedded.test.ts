import { describe } from "vitest";
import { relayContract } from "./relay-contract.ts";
import { storeContract } from "./store-contract.ts";

describe("the embedded store", () => storeContract(async () => ({})));
describe("an embedded hub", () => relayContract(async () => ({})));
