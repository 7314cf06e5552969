// Preloaded into the daemon. While `<checkout>.fault` holds `{after, action}`, it lets `after` writes into that
// checkout go by. At the next it removes the file, and then kills the process or fails the call.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const real = { ...fs };
const opened = new Map();

function step(name, target) {
  const checkout = /^.*\/work\d+(?=\/|$)/.exec(opened.get(target) ?? target)?.[0];
  const plan = `${checkout}.fault`;
  if (!checkout || !real.existsSync(plan)) return;
  const { after, action } = JSON.parse(real.readFileSync(plan, "utf8"));
  if (after > 0) return real.writeFileSync(plan, JSON.stringify({ after: after - 1, action }));
  real.unlinkSync(plan);
  if (action === "kill") process.kill(process.pid, "SIGKILL");
  throw Object.assign(new Error(`ENOSPC: no space left on device, ${name}`), { code: "ENOSPC" });
}

for (const name of ["writeFileSync", "symlinkSync", "mkdirSync", "renameSync", "unlinkSync", "rmdirSync", "fsync"]) {
  fs[name] = (...args) => {
    step(name, args[name === "symlinkSync" ? 1 : 0]);
    return real[name](...args);
  };
}
fs.openSync = (path, ...rest) => {
  const fd = real.openSync(path, ...rest);
  opened.set(fd, path);
  return fd;
};
syncBuiltinESMExports();
