import * as vscode from "vscode";
import type { LogEvent } from "../core/consent/events";
import { Machine, type MachineOptions, type Snapshot } from "../core/machine";

/** A machine, and the latest word on it that every view in this window shares. */
export class Desk implements vscode.Disposable {
  readonly machine: Machine;
  snapshot: Snapshot = { kind: "unlinked" };
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly announced = new vscode.EventEmitter<LogEvent[]>();
  readonly onChange: vscode.Event<void> = this.changed.event;
  readonly onEvents: vscode.Event<LogEvent[]> = this.announced.event;
  private refreshing: Promise<void> = Promise.resolve();

  constructor(options: Omit<MachineOptions, "announce">) {
    this.machine = new Machine({
      ...options,
      announce: (events) => void this.refresh().then(() => this.announced.fire(events)),
    });
  }

  refresh(): Promise<void> {
    this.refreshing = this.refreshing.then(async () => {
      this.snapshot = await this.machine.snapshot();
      this.changed.fire();
    });
    return this.refreshing;
  }

  async check(eager = false): Promise<void> {
    try {
      await this.machine.check(eager);
    } finally {
      await this.refresh();
    }
  }

  /** Shows a decision at once, then takes it to the hub. If that fails, the views say so and the poller retries. */
  async decided(): Promise<void> {
    await this.refresh();
    void this.machine
      .tell()
      .catch(() => undefined)
      .then(() => this.check())
      .catch(() => undefined);
  }

  dispose(): void {
    this.changed.dispose();
    this.announced.dispose();
  }
}
