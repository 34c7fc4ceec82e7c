import type { Progress } from "./context.js";

/** A duration as `45 s`, `3 min 20 s` or `2 h 5 min`. */
export function durationText(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

/** Estimates the time left in a stage from its rate so far. Times are in seconds on any one clock. */
export class TimeLeft {
  private first?: Progress & { at: number };
  private last?: Progress & { at: number };

  update(progress: Progress, at: number): void {
    const isSameStage = progress.stage === this.last?.stage && progress.done >= this.last.done;
    if (isSameStage && progress.done === this.last?.done && progress.total === this.last.total) return;
    this.last = { ...progress, at };
    // A run that resumes from a checkpoint starts above zero, and that work took no time now.
    if (!isSameStage) this.first = this.last;
  }

  /** Undefined until the stage has advanced, and once it has outlasted the estimate. */
  seconds(now: number): number | undefined {
    const { first, last } = this;
    if (!first || !last || last.done === first.done) return undefined;
    const left = ((last.at - first.at) / (last.done - first.done)) * (last.total - last.done) - (now - last.at);
    return left > 0 ? left : undefined;
  }

  /** The count, the time since the run began at 0, and the estimate. */
  text(now: number): string {
    const left = this.seconds(now);
    const { done = 0, total = 0 } = this.last ?? {};
    // A stage of a few long pieces is counted in tenths, so that its count moves too.
    const parts = total < 10 ? 10 : 1;
    return [
      total && `${Math.floor(parts * done) / parts} of ${total}`,
      `${durationText(now)} so far`,
      left && `about ${durationText(Math.ceil(left))} left`,
    ]
      .filter(Boolean)
      .join(", ");
  }
}
