import * as z from "zod";

const subagent = z.literal(true).optional();

const Step = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("reply"), text: z.string(), subagent }),
  z.strictObject({
    kind: z.literal("tool"),
    name: z.string(),
    input: z.array(z.strictObject({ name: z.string(), value: z.string() })),
    output: z.string().optional(),
    failed: z.literal(true).optional(),
    subagent,
  }),
  z.strictObject({ kind: z.literal("note"), note: z.enum(["image", "interrupted", "damaged"]), subagent }),
]);

const Cycle = z.strictObject({ kind: z.literal("cycle"), prompt: z.string(), steps: z.array(Step) });
const Gap = z.strictObject({ kind: z.literal("gap"), count: z.int().positive() });

/** All that a grant sends. A field that is not here cannot leave the machine, and the hub would refuse it. */
export const Payload = z.strictObject({
  version: z.literal(1),
  agent: z.string().max(40),
  items: z.array(z.discriminatedUnion("kind", [Cycle, Gap])),
  redactions: z.record(z.string().max(40), z.int()),
});

export type Payload = z.infer<typeof Payload>;
export type SentCycle = z.infer<typeof Cycle>;
export type SentStep = z.infer<typeof Step>;
