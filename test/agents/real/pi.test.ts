import { beforeAll, test } from "vitest";
import { piDriver } from "../drivers/pi.ts";
import { piScenarios } from "../pi/scenarios.ts";
import { recordRewindResume } from "../story.ts";

const driver = piDriver("latest");

beforeAll(() => console.log(`Pi ${driver.install()}`));

test("the newest Pi records, rewinds and resumes", () => recordRewindResume(driver));

piScenarios(driver);
