import { dirname } from "node:path";
import { createConnection } from "vscode-languageserver/node";
import { serve } from "./server";

// The transport is named on the command line: --stdio, or --node-ipc under VS Code.
serve(createConnection(), dirname(__dirname), process.env);
