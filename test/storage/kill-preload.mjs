// Preloaded into the daemon. It kills the process late in its second reading of a file named `fatal`.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { open } = fs.promises;
let opened = 0;

fs.promises.open = async (path, ...rest) => {
  const file = await open(path, ...rest);
  if (String(path).endsWith("fatal") && ++opened === 2) {
    const read = file.read.bind(file);
    const { size } = await file.stat();
    file.read = (buffer, offset, length, position) =>
      position + length >= size ? process.kill(process.pid, "SIGKILL") : read(buffer, offset, length, position);
  }
  return file;
};
syncBuiltinESMExports();
