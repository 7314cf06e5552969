// Makes the checkout ready to run, doing only what is out of date. Like all that runs before an install, it is plain Node.
import { buildIfStale } from "./lib/build.mjs";
import { install, isInstalled } from "./lib/dependencies.mjs";

if (!isInstalled()) install();
await buildIfStale();
