import { InputError } from "../../core/errors.js";
import { counted } from "../../core/text.js";
import { localStamp, MINUTES_PER_DAY, type Timeline } from "../../core/timeline.js";
import { stampAt } from "../site.js";
import { calendarOn, longestLookBack, stepAt, studyCalendar } from "./calendar.js";
import { type GivenOrders, type LiveSetup, LiveSite } from "./live-site.js";
import type { Measurement, Orders } from "./measurement.js";
import { checkPlausible, largestKwOf } from "./plausibility.js";

/** A longer gap is more likely a wrong clock than an outage, and would end the run's history. */
const MAX_GAP_DAYS = 62;
/** A measurement that falls further back than this into a gap suggests that a wrong clock made the gap. */
const MAX_LATE_HOURS = 3;

/** One measured step with the orders that it got. A run is rebuilt from these. */
export interface JournalEntry extends GivenOrders {
  readonly measurement: Measurement & { readonly time: string };
}

/** All that a run has seen. `isRenewed` says that it has left its first calendar. */
export interface Journal {
  readonly isRenewed: boolean;
  readonly entries: readonly JournalEntry[];
}

/**
 * A controller that runs for as long as measurements come. Its whole state follows from its journal, so a run that is
 * rebuilt from one gives the same orders. When its calendar runs out, it moves to a new one with the entries that
 * still bear on the bill.
 */
export class LiveRun implements Journal {
  isRenewed = false;
  entries: JournalEntry[] = [];
  private live?: LiveSite;
  /** For each entry, the batteries' energy before it. */
  private storedKwh: Record<string, number>[] = [];
  private readonly keptDays: number;
  private readonly largestKw: number;

  constructor(
    private readonly setup: LiveSetup,
    private readonly timelineFrom: (localMinute: number, days: number) => Timeline,
    journal?: Journal,
  ) {
    this.keptDays = 31 * (2 + Math.max(1, longestLookBack(setup.site)));
    this.largestKw = largestKwOf(setup);
    if (journal) this.rebuild(journal);
  }

  /** The start of the step that is decided next, in local time; null before the first measurement. */
  get time(): string | null {
    if (!this.live) return null;
    const { site, t } = this.live.simulator;
    return t < site.data.steps
      ? stampAt(site, t)
      : localStamp(site.timeline.localMinutes[t - 1] + site.timeline.stepMinutes);
  }

  /** Decides the step of a measurement. One that is refused, or whose step has passed, changes nothing. */
  step(measurement: Measurement): Orders {
    checkPlausible(measurement, this.largestKw);
    const time = measurement.time ?? this.time;
    if (time === null)
      throw new InputError("The first measurement has no `time`.", "Add it, such as 2026-03-01T08:15.");
    const minute = this.setup.localMinute(time);
    const live = this.live ?? this.open(minute);
    const { site, t: next } = live.simulator;
    const { localMinutes } = site.timeline;
    const lastMinute = localMinutes[Math.max(0, next - 1)];
    if (minute - lastMinute > MAX_GAP_DAYS * MINUTES_PER_DAY || minute < localMinutes[0]) {
      const problem = `This measurement is for ${localStamp(minute)}, and the run's last was for ${localStamp(lastMinute)}.`;
      throw new InputError(problem, "Check the clock. To start a new run, use a new state.");
    }
    if (this.live && minute >= localMinutes[site.data.steps - 1] + site.timeline.stepMinutes) {
      this.renew(minute);
      return this.step(measurement);
    }
    const t = this.stepOf(live, minute);
    live.check(measurement, t);
    if (t < next) return this.passed(live, t);
    if (measurement.earlierPeaks && !this.isRenewed) {
      // The study's own calendar has no months before its first.
      this.renew(minute);
      return this.step(measurement);
    }
    this.live = live;
    const orders = this.take(live, t, measurement);
    if (t === next) return orders;
    const missed = `${counted(t - next, "step")} had no measurement. The resources are taken to have rested.`;
    return { ...orders, warnings: [missed, ...(orders.warnings ?? [])] };
  }

  private passed(live: LiveSite, t: number): Orders {
    const { site, t: next } = live.simulator;
    if (!live.isMeasured[t] && (next - t) * site.data.hours[t] > MAX_LATE_HOURS) {
      throw new InputError(
        `This measurement is for ${stampAt(site, t)}, and the run has skipped ahead to ${stampAt(site, next - 1)}.`,
        "Check the clock. If it was ahead, stop the run and delete the state's lines with the wrong times.",
      );
    }
    return live.ordersAt(t, ["This step had already passed. Its orders stand, and the measurement is not used."]);
  }

  private stepOf({ simulator: { site, t: next } }: LiveSite, minute: number): number {
    // In the hour that the clock repeats, a time means the occurrence nearer to the next step.
    const [earlier, later] = [0, next].map((from) => stepAt(site.timeline, minute, from));
    if (later >= 0) return earlier < next && next - earlier <= later - next ? earlier : later;
    throw new InputError(`The site's clock skips ${localStamp(minute)}.`, "Check the clock and the time zone.");
  }

  private open(minute: number): LiveSite {
    const { setup } = this;
    const { localMinutes, stepMinutes } = setup.site.timeline;
    const start = minute - ((((minute - localMinutes[0]) % stepMinutes) + stepMinutes) % stepMinutes);
    if (start === localMinutes[0] && !this.isRenewed) return new LiveSite(setup, studyCalendar(setup));
    const years = Math.ceil((this.keptDays + 2 * MAX_GAP_DAYS) / 365);
    return new LiveSite(setup, calendarOn(setup, this.timelineFrom(start, 365 * years)));
  }

  private take(live: LiveSite, t: number, measurement: Measurement, given?: GivenOrders): Orders {
    const { simulator } = live;
    while (simulator.t < t) live.skip();
    const batteries = simulator.resources.flatMap(({ name, storage }, r) =>
      storage ? [[name, simulator.states[r][0]]] : [],
    );
    const orders = live.step(measurement, given);
    this.storedKwh.push(Object.fromEntries(batteries));
    this.entries.push({
      measurement: { ...measurement, time: orders.time },
      resourceKw: orders.resourceKw,
      spillKw: orders.spillKw,
    });
    return orders;
  }

  private rebuild({ isRenewed, entries }: Journal): void {
    Object.assign(this, { isRenewed, live: undefined, entries: [], storedKwh: [] });
    for (const entry of entries) {
      const minute = this.setup.localMinute(entry.measurement.time);
      this.live ??= this.open(minute);
      const { site, t: next } = this.live.simulator;
      const t = stepAt(site.timeline, minute, next);
      // The study's calendar may have become shorter since the journal was written.
      if (t < 0 && !isRenewed) return void this.rebuild({ isRenewed: true, entries: this.recent(entries) });
      if (t >= next) this.take(this.live, t, entry.measurement, entry);
    }
  }

  private recent(
    entries: readonly JournalEntry[],
    minute = this.setup.localMinute(entries[entries.length - 1].measurement.time),
  ): JournalEntry[] {
    const oldest = localStamp(minute - this.keptDays * MINUTES_PER_DAY);
    return entries.filter(({ measurement }) => measurement.time >= oldest);
  }

  private renew(minute: number): void {
    const entries = this.recent(this.entries, minute);
    if (entries.length === 0) return void this.rebuild({ isRenewed: true, entries });
    const { measurement } = entries[0];
    const storedKwh = { ...this.storedKwh[this.entries.length - entries.length], ...measurement.storedKwh };
    this.rebuild({
      isRenewed: true,
      entries: entries.with(0, { ...entries[0], measurement: { ...measurement, storedKwh } }),
    });
  }
}
