// Builds dist/: the library, the command, the studio and the script that reports carry.
// Types are checked by `npm run typecheck`, not here. Arguments go to the TypeScript compiler.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { writeNotices } from "./bundle.js";
import { buildKernels } from "./kernels.js";
import { buildPrograms } from "./programs.js";
import { buildCommands, buildSchemas } from "./schemas.js";
import { buildWeb } from "./web.js";

rmSync("dist", { recursive: true, force: true });
const tsc = ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json", ...process.argv.slice(2)];
const compiler = spawn(process.execPath, tsc, { stdio: "inherit" });
const [[status]] = await Promise.all([once(compiler, "exit"), buildKernels(), buildWeb()]);
if (status !== 0) process.exit(1);
await buildSchemas();
await buildCommands();
await buildPrograms();
writeNotices();
