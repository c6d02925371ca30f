/** A map from a run's hash to a number other than 0. A session has millions of runs, too many for a `Map`. */
export class RunTable {
  /** Open addressing, with a hash and its value side by side. */
  private cells = new Int32Array(1 << 14);
  private size = 0;

  /** Gives 0 for a hash that is not there. */
  get(hash: number): number {
    return this.cells[this.cellOf(hash) + 1] as number;
  }

  set(hash: number, value: number): void {
    const { cells } = this;
    const cell = this.cellOf(hash);
    if (cells[cell + 1] === 0) this.size++;
    cells[cell] = hash;
    cells[cell + 1] = value;
    if (this.size * 3 < cells.length) return;
    this.cells = new Int32Array(cells.length * 2);
    this.size = 0;
    for (let at = 0; at < cells.length; at += 2)
      if (cells[at + 1]) this.set(cells[at] as number, cells[at + 1] as number);
  }

  private cellOf(hash: number): number {
    const { cells } = this;
    const mask = cells.length - 2;
    let cell = (hash ^ (hash >>> 13)) & mask;
    while (cells[cell + 1] !== 0 && cells[cell] !== hash) cell = (cell + 2) & mask;
    return cell;
  }
}
