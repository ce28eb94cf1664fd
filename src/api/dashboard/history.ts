import { performance } from 'node:perf_hooks';
import type { Cache } from '../../index';
import { type Activity, activityBetween, type Reading, toReading } from './activity';

const TICK_MS = 1000;
const KEPT_TICKS = 15 * 60;
const RECENT_TICKS = 10;

/** Milliseconds since 1970 that never step back, so that rates stay right when the clock is set. */
const now = () => Math.round(performance.timeOrigin + performance.now());

/** The last 15 minutes, kept in the process so that a page opened after an incident still shows it. */
export class History {
  private readonly points: Activity[] = [];
  private readonly readings: Reading[] = [];
  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();

  constructor(private readonly cache: Cache) {
    this.tick();
  }

  since(at: number): Activity[] {
    return this.points.filter((point) => point.at > at);
  }

  /** The last ten seconds or so, up to now. */
  recent(): Activity {
    const reading = this.read();
    return activityBetween(this.readings[0] ?? reading, reading);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private read(): Reading {
    return toReading(this.cache.stats(), now());
  }

  private tick(): void {
    const reading = this.read();
    const last = this.readings.at(-1);
    if (last && this.points.push(activityBetween(last, reading)) > KEPT_TICKS) this.points.shift();
    if (this.readings.push(reading) > RECENT_TICKS) this.readings.shift();
  }
}
