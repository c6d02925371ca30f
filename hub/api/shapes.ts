import type * as z from "zod";
import { Problem } from "../../core/protocol/wire";
import type { Ctx } from "../context";
import { Refusal } from "../refusal";

type Json<Schema> = { description: string; required: true; content: { "application/json": { schema: Schema } } };

export const json = <Schema extends z.ZodType>(schema: Schema, description: string): Json<Schema> => ({
  description,
  required: true,
  content: { "application/json": { schema } },
});

export const reply = <Schema extends z.ZodType>(
  schema: Schema,
  description: string,
): Omit<Json<Schema>, "required"> => ({ description, content: { "application/json": { schema } } });

export const REFUSALS = {
  400: reply(Problem, "The request is not valid."),
  401: reply(Problem, "The credential is missing or wrong."),
  413: reply(Problem, "The body is too large."),
};

export function bearer(c: Pick<Ctx, "req">): string {
  const token = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  if (!token) throw new Refusal(401, "This address needs an Authorization: Bearer header.");
  return token;
}
