/** One attempt to fetch one key, shared by everyone who asks for the key while it lasts. */
export interface Flight {
  readonly key: string;
  /** The gate's epoch when it began. */
  readonly epoch: number;
  /** The key was written since it began, so nobody new may join it and its value may not be kept. */
  detached: boolean;
}

/** The single flight: at most one attached attempt for each key. */
export class Flights<F extends Flight, R> {
  private readonly running = new Map<string, { flight: F; result: Promise<R> }>();

  constructor(private readonly fly: (flight: F) => Promise<R>) {}

  get(key: string): { flight: F; result: Promise<R> } | undefined {
    return this.running.get(key);
  }

  start(flight: F): Promise<R> {
    const result = this.fly(flight);
    const land = (): void => {
      if (!flight.detached) this.running.delete(flight.key);
    };
    this.running.set(flight.key, { flight, result });
    result.then(land, land);
    return result;
  }

  detach(key: string): void {
    const running = this.running.get(key);
    if (!running) return;
    running.flight.detached = true;
    this.running.delete(key);
  }

  detachAll(): void {
    for (const key of this.running.keys()) this.detach(key);
  }
}
