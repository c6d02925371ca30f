import * as z from "zod";
import { LONGEST_REASON } from "../core/protocol/terms";
import type { Ctx } from "./context";
import { Refusal } from "./refusal";

/** Names the first bad field, and never repeats its value. */
export function invalid({ issues: [issue] }: z.ZodError): Refusal {
  return new Refusal(400, `${issue?.path.join(".") || "The request"}: ${issue?.message}`);
}

/** A field left empty counts as absent. */
export function fieldsOf<Shape extends z.ZodRawShape>(
  given: Record<string, unknown>,
  shape: Shape,
): z.infer<z.ZodObject<Shape>> {
  const result = z
    .object(shape)
    .safeParse(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== "")), {
      error: (issue) => (issue.input === undefined ? "Fill this in." : undefined),
    });
  if (!result.success) throw invalid(result.error);
  return result.data;
}

export const formOf = async <Shape extends z.ZodRawShape>(c: Ctx, shape: Shape): Promise<z.infer<z.ZodObject<Shape>>> =>
  fieldsOf(await c.req.parseBody().catch(() => Promise.reject(new Refusal(400, "That is not a form."))), shape);

export const text = (most: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1, "Fill this in.")
    .max(most)
    .regex(/^[^\0]*$/, "A NUL character is not text.");
export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(320)
  .regex(/^[^\s@\0]+@[^\s@\0]+$/, "That is not an e-mail address.");
export const Reason = text(LONGEST_REASON);
export const Page = z.coerce.number().int().min(1).max(100_000).default(1);

export const linesOf = (typed: string | undefined): string[] =>
  (typed ?? "")
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter(Boolean);
