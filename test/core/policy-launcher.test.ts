import { expect, test, vi } from "vitest";
import { policyLauncher } from "../../extension/policy/launcher";

const editor = vi.hoisted(() => ({ start: vi.fn(), configure: undefined }));

vi.mock("node:module", () => ({ createRequire: () => () => ({ PolicyClient: { start: editor.start } }) }));
vi.mock("vscode", () => ({
  languages: { match: () => 10 },
  workspace: {
    textDocuments: [{ languageId: "peryx" }],
    getConfiguration: () => ({ get: () => [] }),
    onDidOpenTextDocument: () => undefined,
    onDidChangeConfiguration: (listener) => Object.assign(editor, { configure: listener }),
  },
}));

test("a changed setting restarts the language server even if the last one is slow to stop", async () => {
  editor.start.mockResolvedValue({ stop: () => Promise.reject(new Error("Stopping the server timed out")) });
  policyLauncher({ subscriptions: [] });
  await editor.configure({ affectsConfiguration: () => true }).catch(() => undefined);
  expect(editor.start).toHaveBeenCalledTimes(2);
});
