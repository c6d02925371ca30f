import envPaths from "env-paths";

/** Where this machine's state lives. On Linux, `log` is the platform's state folder. */
export function docketHome(): string {
  const paths = envPaths("docket", { suffix: "" });
  return process.env.DOCKET_HOME || (process.platform === "linux" ? paths.log : paths.data);
}
