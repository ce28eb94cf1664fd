import { LRUCache } from 'lru-cache';

/** Adds points to the count that all processes share, and returns that count and the time until it starts again. */
export type SharedCount = (
  key: string,
  points: number,
) => Promise<{ consumedPoints: number; msBeforeNext: number }>;

export interface BudgetOptions {
  points: number;
  windowMs: number;
  /** Spending below this stays in the process, so that keys which are touched once never reach Redis. */
  shareFrom?: number;
  now?: () => number;
}

interface Account {
  spent: number;
  unshared: number;
  endsAt: number;
}

const MAX_ACCOUNTS = 50_000;
const MAX_SHARED_AT_ONCE = 1000;

/** So many points a key in a fixed window. Spending is local and synchronous; `share` settles up behind it. */
export class Budget {
  private readonly options: Required<BudgetOptions>;
  private readonly due = new Map<string, Account>();
  private readonly accounts = new LRUCache<string, Account>({
    max: MAX_ACCOUNTS,
    dispose: (_, key) => this.due.delete(key),
  });

  constructor(options: BudgetOptions) {
    this.options = { shareFrom: 1, now: () => performance.now(), ...options };
  }

  /** Takes one point and returns 0, or takes none and returns the milliseconds until there are points again. */
  spend(key: string): number {
    const { points, windowMs, shareFrom } = this.options;
    const now = this.options.now();
    let account = this.accounts.get(key);
    if (!account || account.endsAt <= now) {
      account = { spent: 0, unshared: 0, endsAt: now + windowMs };
      this.accounts.set(key, account);
    }
    if (account.spent >= points) return account.endsAt - now;
    account.spent++;
    if (++account.unshared === shareFrom) this.due.set(key, account);
    return 0;
  }

  /** Never rejects. Points that could not be shared still count in this process. */
  async share(count: SharedCount): Promise<void> {
    const due = [...this.due].slice(0, MAX_SHARED_AT_ONCE);
    await Promise.allSettled(
      due.map(async ([key, account]) => {
        const points = account.unshared;
        account.unshared = 0;
        this.due.delete(key);
        const { consumedPoints, msBeforeNext } = await count(key, points);
        // A lower shared count means that Redis lost its data, and its window is then not ours either.
        if (consumedPoints + account.unshared <= account.spent) return;
        account.spent = consumedPoints + account.unshared;
        account.endsAt = this.options.now() + msBeforeNext;
      }),
    );
  }
}
