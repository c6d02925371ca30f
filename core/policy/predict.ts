import type { Index } from "./config";
import { type Denial, type FileFacts, Judge } from "./judge";
import { textAt } from "./toml/tree";

export type Ruling = Denial & { index: Index };

export interface PredictedFile {
  facts: FileFacts;
  /** The index that lists it. */
  source: Index;
  /** Each index's denial on its way to the client, innermost first. None means that it is served. */
  rulings: Ruling[];
}

/** What a project page would hold, by the policy text alone. */
export interface Prediction {
  /** The whole page is refused. */
  refusal: Ruling | undefined;
  files: PredictedFile[];
}

class Walk {
  refusal: Ruling | undefined;
  private readonly path = new Set<Index>();

  constructor(
    private readonly name: string,
    private readonly pageOf: (index: Index) => readonly FileFacts[],
    private readonly now: number,
  ) {}

  /** `barred` is why an index above has ruled out every cache. A layer's refusal of a name refuses the whole page. */
  visit(index: Index, barred: Ruling | undefined): PredictedFile[] {
    if (this.path.has(index) || this.path.size > 50) return [];
    const judge = new Judge(index);
    const ruling = (denial: Denial | undefined): Ruling | undefined => denial && { ...denial, index };
    const asked = !barred || index.reachesHosted;
    if (asked) this.refusal ??= ruling(judge.name("serve", this.name));
    const guard = ruling(judge.name("cached", this.name));
    const mode = textAt(index.policy, "fallback_mode");
    let files: PredictedFile[] = [];
    if (index.role !== "virtual") {
      if (asked && index.role === "cached") this.refusal ??= guard;
      files = this.pageOf(index).map((facts) => ({
        facts,
        source: index,
        rulings: barred && index.role === "cached" ? [barred] : [],
      }));
    } else {
      const closed =
        mode?.value === "no-fallback"
          ? ruling({
              rule: "virtual-fallback",
              reason: 'fallback_mode is "no-fallback", so no cached layer is asked',
              where: mode,
            })
          : undefined;
      this.path.add(index);
      files = index.layers.flatMap((layer) => this.visit(layer, barred ?? guard ?? closed));
      this.path.delete(index);
    }
    for (const { facts, rulings } of this.refusal ? [] : files) {
      const verdict = judge.file(facts, this.now);
      if (typeof verdict === "object") rulings.push({ ...verdict, index });
    }
    const limit = judge.projectLimit;
    const sizes = [
      ...new Map(
        files
          .filter(({ rulings }) => rulings.length === 0)
          .map(({ facts }) => [facts.filename, facts.size ?? Number.POSITIVE_INFINITY]),
      ).values(),
    ];
    const total = sizes.reduce((sum, size) => sum + size, 0);
    if (limit && total > limit.value) {
      this.refusal ??= ruling({
        rule: "max-project-size",
        reason: Number.isFinite(total)
          ? `its files add up to ${total} bytes, over the limit of ${limit.value}`
          : "one of its files has no size",
        where: limit,
      });
    }
    return files;
  }
}

/** `name` is normalised, and `now` is in Unix seconds. `pageOf` gives each cached or hosted index's files. */
export function predict(
  index: Index,
  name: string,
  pageOf: (index: Index) => readonly FileFacts[],
  now: number,
): Prediction {
  const walk = new Walk(name, pageOf, now);
  const byName = new Map<string, PredictedFile>();
  // A file that two layers list is served if either serves it.
  for (const file of walk.visit(index, undefined))
    if ((byName.get(file.facts.filename)?.rulings.length ?? Number.POSITIVE_INFINITY) > file.rulings.length)
      byName.set(file.facts.filename, file);
  return { refusal: walk.refusal, files: [...byName.values()] };
}
