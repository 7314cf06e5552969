import { OTHERS, testKinds } from "./kinds.ts";

testKinds(OTHERS);
