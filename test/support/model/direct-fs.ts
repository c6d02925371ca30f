import fs from "node:fs";

const NAMES = ["mkdir", "readdir", "readFile", "rename", "rm", "stat", "writeFile"];

/** The same calls on the same files, without the trip through the thread pool that took half of a sequence's time. */
export const directFs = {
  ...fs.promises,
  ...Object.fromEntries(NAMES.map((name) => [name, async (...args) => fs[`${name}Sync`](...args)])),
  async open(...args) {
    const descriptor = fs.openSync(...args);
    return {
      write: async (...rest) => ({ bytesWritten: fs.writeSync(descriptor, ...rest) }),
      truncate: async (size) => fs.ftruncateSync(descriptor, size),
      sync: async () => fs.fsyncSync(descriptor),
      close: async () => fs.closeSync(descriptor),
    };
  },
};
