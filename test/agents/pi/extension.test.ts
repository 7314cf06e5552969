import { piDriver } from "../drivers/pi.ts";
import { piScenarios } from "./scenarios.ts";

piScenarios(piDriver());
