/** The flags with which `unshare` gives a process mounts of its own. */
export const UNSHARE = process.getuid?.() === 0 ? ["--mount"] : ["--user", "--map-root-user", "--mount"];
