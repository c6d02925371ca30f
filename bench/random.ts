const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** Seeded choices, for inputs that can be made again. */
export class Random {
  constructor(private state: number) {}

  /** In [0, 1). */
  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<Item>(items: ArrayLike<Item>): Item {
    return items[this.below(items.length)] as Item;
  }

  some<Item>(items: readonly Item[], probability = 0.4): Item[] {
    return items.filter(() => this.chance(probability));
  }

  text(length: number, letters = LETTERS): string {
    let text = "";
    while (text.length < length) text += this.pick(letters);
    return text;
  }

  hex(length: number): string {
    return this.text(length, "0123456789abcdef");
  }
}
