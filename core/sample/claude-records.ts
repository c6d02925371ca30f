import { randomUUID } from "node:crypto";

export interface Turn {
  prompt: string;
  tools?: { name: string; input: object; output: string; failed?: boolean }[];
  reply: string;
}

/** A session as Claude Code writes one, a line at a time. The sample, the tests and the benchmarks are made with it. */
export function* claudeRecords(
  sessionId: string,
  cwd: string,
  turns: Iterable<Turn>,
  startedAt: number,
): Iterable<string> {
  let parentUuid: string | null = null;
  let at = startedAt;
  const record = (type: string, content: unknown): string => {
    const uuid = randomUUID();
    const message =
      type === "user"
        ? { role: type, content }
        : {
            id: `msg_${uuid}`,
            type: "message",
            role: type,
            model: "sample",
            content,
            usage: { input_tokens: 1200, output_tokens: 80 },
          };
    at += 1000;
    const line = JSON.stringify({
      parentUuid,
      isSidechain: false,
      type,
      message,
      uuid,
      timestamp: new Date(at).toISOString(),
      cwd,
      sessionId,
      version: "2.1.0",
      gitBranch: "main",
    });
    parentUuid = uuid;
    return `${line}\n`;
  };
  for (const { prompt, tools = [], reply } of turns) {
    yield record("user", prompt);
    for (const { name, input, output, failed = false } of tools) {
      const id = `toolu_${randomUUID().replaceAll("-", "")}`;
      yield record("assistant", [{ type: "tool_use", id, name, input }]);
      yield record("user", [{ tool_use_id: id, type: "tool_result", content: output, is_error: failed }]);
    }
    yield record("assistant", [{ type: "text", text: reply }]);
  }
}
