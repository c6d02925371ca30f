import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { RateLimiterMemory } from "rate-limiter-flexible";
import type { Ctx } from "./context";
import { Refusal } from "./refusal";

export function largestBody(bytes: number, inWords: string): MiddlewareHandler {
  const limit = bodyLimit({
    maxSize: bytes,
    onError: () => {
      throw new Refusal(413, `The request is too large. The most that this address takes is ${inWords}.`);
    },
  });
  // Node holds a body to its declared length, and `bodyLimit` would build a whole web stream to learn no more.
  return (c, next) => (Number(c.env?.incoming?.headers["content-length"]) <= bytes ? next() : limit(c, next));
}

/** Slows the guessing of passwords and codes. Only failures count, so a whole office can sign in from one address. */
export class Limits {
  private readonly byAddress = new RateLimiterMemory({ points: 30, duration: 60 });
  private readonly byAccount = new RateLimiterMemory({ points: 10, duration: 300 });

  constructor(private readonly behindProxy: boolean) {}

  async attempt<Result>(c: Ctx, account: string | undefined, guess: () => Promise<Result>): Promise<Result> {
    const address =
      (this.behindProxy && c.req.header("x-forwarded-for")?.split(",").at(-1)?.trim()) ||
      (c.env?.incoming?.socket.remoteAddress ?? "");
    const charges = [[this.byAddress, address] as const, ...(account ? [[this.byAccount, account] as const] : [])];
    for (const [limiter, key] of charges) {
      await limiter.consume(key).catch(({ msBeforeNext }: { msBeforeNext: number }) => {
        const seconds = Math.ceil(msBeforeNext / 1000);
        c.header("retry-after", String(seconds));
        throw new Refusal(429, `Too many attempts. Try again in ${seconds} seconds.`);
      });
    }
    const result = await guess();
    for (const [limiter, key] of charges) await limiter.reward(key);
    return result;
  }
}
