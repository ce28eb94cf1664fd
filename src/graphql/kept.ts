import { Basis } from '../cache/entry';
import type { Environment } from '../cache/environment';
import type { MaybePromise } from '../cache/maybe-promise';
import type { NearMap } from '../cache/near-tier';
import type { Reader } from '../cache/reader';
import { RecentlySeen } from '../cache/recently-seen';

const KEPT_BYTES = 100;

export interface Kept {
  readonly json: string;
  /** Its size in UTF-8. Measuring it also makes one flat string of the pieces that it was joined from. */
  readonly length: number;
  readonly basis: Basis;
}

/** Makes stores that share one memory of what has been asked for. */
export function keptStores(environment: Environment): () => KeptJson {
  const asked = new RecentlySeen(2 ** 16);
  return () => new KeptJson(environment, asked);
}

/** JSON that is asked for again, held in the near tier for as long as every entry that it was made from. */
export class KeptJson {
  private readonly held: NearMap<Kept>;

  constructor(
    private readonly environment: Environment,
    private readonly asked: RecentlySeen,
  ) {
    this.held = environment.near.map();
  }

  /** What it finds may be out of date: only `serves` can tell, and only once the reader is past the window. */
  find(key: string): Kept | undefined {
    return this.held.get(key);
  }

  /** Whether the reader may have it. If so, that counts as a use of what it was made from. */
  serves({ basis }: Kept, reader: Reader): boolean {
    if (reader.audited || reader.startedAt >= basis.until || !basis.isLive()) return false;
    basis.touch();
    reader.basis?.include(basis);
    this.environment.observer.reused(basis);
    return true;
  }

  /** Something to collect the reads in, if the key has been asked for before. */
  basisFor(key: string, outdated: Kept | undefined): Basis | undefined {
    return outdated || this.asked.note(key, this.held.seed) ? new Basis() : undefined;
  }

  keep(key: string, kept: Kept, reader: Reader): void {
    const { json, basis } = kept;
    if (!basis.isLive() || reader.startedAt >= basis.until) return;
    this.held.set(key, kept, KEPT_BYTES + 2 * json.length + basis.bytes);
  }

  /** The JSON for one id. It is kept only if `render` needs no promise, so that no other part's reads mix in. */
  part(id: unknown, reader: Reader, render: (id: unknown) => MaybePromise<string>): MaybePromise<string> {
    if (typeof id !== 'string' && typeof id !== 'number') return render(id);
    const key = `${id}`;
    const kept = this.find(key);
    if (kept && this.serves(kept, reader)) return kept.json;
    const basis = this.basisFor(key, kept);
    if (!basis) return render(id);
    const whole = reader.basis;
    reader.basis = basis;
    try {
      const json = render(id);
      // An absent id must go on being charged to whoever asks for it.
      if (typeof json === 'string' && json !== 'null') {
        this.keep(key, { json, length: Buffer.byteLength(json), basis }, reader);
      }
      return json;
    } finally {
      reader.basis = whole;
      whole?.include(basis);
    }
  }
}
