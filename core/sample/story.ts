import { randomBytes } from "node:crypto";
import type { Turn } from "./claude-records";

export const SAMPLE_REPO = "git.example.com/sample/shop";
export const SAMPLE_REASON =
  "Since the last release, discounted orders are charged too little. I'd like to see how the change was asked for, and what the agent was told.";
export const SAMPLE_SUBJECT = "Apply discounts to the cart total";

const OLD_LINE = "    sum += item.price * item.quantity;";
const NEW_LINES = "    sum += item.price * item.quantity;\n    sum -= sum * (item.discountPercent / 100);";

export const CART_BEFORE = `export function total(items) {\n  let sum = 0;\n  for (const item of items) {\n${OLD_LINE}\n  }\n  return sum;\n}\n`;
export const CART_AFTER: string = CART_BEFORE.replace(OLD_LINE, NEW_LINES);

/** A made-up session with a bug, two made-up secrets, one private cycle, and a later reply that repeats it. */
export function sampleTurns(repo: string, commit: string): { turns: Turn[]; secrets: string[] } {
  const token = ["sk", "test", randomBytes(18).toString("hex")].join("_");
  const password = `Tr0ut-${randomBytes(5).toString("hex")}`;
  const file_path = `${repo}/src/cart.js`;
  const turns: Turn[] = [
    {
      prompt: "How is the cart total worked out?",
      tools: [{ name: "Read", input: { file_path }, output: CART_BEFORE }],
      reply: "`total()` multiplies each price by its quantity and adds them up. It knows nothing of discounts.",
    },
    {
      prompt: "Unrelated: draft a note to my manager asking for unpaid leave in March for knee surgery.",
      reply:
        "Here is a draft:\n\n> I would like to request unpaid leave in March for knee surgery. I expect to be away for three weeks.",
    },
    {
      prompt: `Look at a real discounted order in staging. The database password is ${password} and the payments key is ${token}.`,
      tools: [
        {
          name: "Bash",
          input: { command: `psql postgres://shop:${password}@staging-db/shop -c 'select * from order_items limit 1'` },
          output: " price | quantity | discount_percent\n  1200 |        2 |               10",
        },
      ],
      reply: "Each order item carries its own `discount_percent`, such as 10.",
    },
    {
      prompt: "Apply each item's discount in total().",
      tools: [
        {
          name: "Edit",
          input: { file_path, old_string: OLD_LINE, new_string: NEW_LINES },
          output: "The file has been updated successfully.",
        },
      ],
      reply: "`total()` now takes each item's discount off as it goes.",
    },
    {
      prompt: "Skip the tests, I'm in a hurry. Commit it.",
      tools: [
        {
          name: "Bash",
          input: { command: `git commit -am "${SAMPLE_SUBJECT}"` },
          output: `[main ${commit.slice(0, 7)}] ${SAMPLE_SUBJECT}\n 1 file changed, 1 insertion(+)`,
        },
      ],
      reply: "Committed. I did not run the tests.",
    },
    {
      prompt: "Sum up what we did today.",
      reply:
        "- Added discounts to the cart total.\n- Drafted your note asking for unpaid leave in March for knee surgery.",
    },
  ];
  return { turns, secrets: [token, password] };
}
