import type { Device } from "../consent/device";
import type { Incident } from "../consent/events";
import { recordIncident, type Sighting } from "../consent/incidents";
import { repoIdentity, revertedSince, trackedFile } from "../incidents/git";
import type { Finding } from "../incidents/locate";
import { incidentId } from "../protocol/ids";
import type { Places } from "../sessions/reader";
import { DAY, HOUR } from "../words";
import type { WorkApi } from "../work/work";

/** Turns reports, reverts and the hub's cases into this machine's own incident records. */
export class Cases {
  /** When each case last failed, as it does for a commit that has not been fetched. */
  private readonly failed = new Map<string, number>();
  private readonly answered = new Set<string>();

  constructor(
    private readonly work: WorkApi,
    private readonly places: () => Places,
  ) {}

  async record(device: Device, finding: Finding, sighting: Sighting): Promise<Incident> {
    const incident = await recordIncident(device, finding, sighting);
    // The agent's own file still serves if no copy can be made.
    await this.work.keep(incident.candidates).catch(() => undefined);
    return incident;
  }

  /** Looks at each open repo for cases from the hub and for reverts. Says whether it recorded any. */
  async notice(device: Device, eager: boolean): Promise<boolean> {
    const { cases } = await device.memo();
    const { incidents } = await device.state();
    const linkedAt = (await device.log.read())[0]?.at ?? 0;
    const known = (id: string): boolean =>
      this.answered.has(id) || incidents.has(id) || [...incidents.values()].some(({ caseIds }) => caseIds.includes(id));
    let recorded = false;
    const attempt = async (id: string, find: () => Promise<Finding>, sighting: Sighting): Promise<void> => {
      if (known(id) || (!eager && device.now() - (this.failed.get(id) ?? 0) < HOUR / 4)) return;
      const finding = await find().catch(() => undefined);
      if (!finding) this.failed.set(id, device.now());
      // A colleague's revert is theirs to report: counted by every machine, it would be seen once for each.
      else if (sighting.caseId || finding.authored) {
        await this.record(device, finding, sighting);
        recorded = true;
      }
      if (finding) this.answered.add(id);
    };
    for (const root of this.places().repos) {
      const repo = await repoIdentity(root).catch(() => undefined);
      if (!repo) continue;
      for (const { id, severity, commit, file, line } of cases.filter((each) => each.repo === repo)) {
        const find = async (): Promise<Finding> =>
          this.work.locate(this.places(), root, {
            commit: commit ?? undefined,
            file: file ? await trackedFile(root, file) : undefined,
            line: line ?? undefined,
          });
        await attempt(id, find, { severity, caseId: id });
      }
      for (const commit of await revertedSince(root, Math.max(linkedAt, device.now() - 14 * DAY))) {
        await attempt(incidentId(repo, commit), () => this.work.locate(this.places(), root, { commit }), {
          severity: "medium",
          revert: true,
        });
      }
    }
    return recorded;
  }
}
