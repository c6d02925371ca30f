import { scratchEnv } from "../../scripts/tools/processes";
import { scratch } from "./files";

const env = scratchEnv(scratch());
for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
Object.assign(process.env, env);
