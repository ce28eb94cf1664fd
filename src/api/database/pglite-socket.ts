import { Duplex } from 'node:stream';
import type { PGlite } from '@electric-sql/pglite';

const TERMINATE = 'X'.charCodeAt(0);
/** Query, Sync and Flush: the messages after which a client waits for the server. */
const WANTS_REPLY = new Set(Buffer.from('QSH'));

/**
 * Stands where `pg` expects a TCP socket and passes the wire protocol to PGlite, so that everything above it is
 * the code that runs against a real server. PGlite has one session: use it with a pool of 1.
 */
export class PgliteSocket extends Duplex {
  private started = false;
  private unsent: Buffer[] = [];

  constructor(private readonly database: Pick<PGlite, 'exec' | 'execProtocolRaw' | 'runExclusive'>) {
    super();
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}

  override _read(): void {}

  override _final(done: () => void): void {
    this.push(null);
    done();
  }

  /** `pg` writes one whole message at a time. */
  override _write(message: Buffer, _encoding: string, done: (error?: Error) => void): void {
    const type = message.readUInt8(0);
    if (type === TERMINATE) return done();
    this.unsent.push(message);
    if (this.started && !WANTS_REPLY.has(type)) return done();
    // PGlite blocks while it works, so let waiting requests and timers have their turn first.
    setImmediate(() => this.send().then(() => done(), done));
  }

  private async send(): Promise<void> {
    const messages = Buffer.concat(this.unsent.splice(0));
    const isNew = !this.started;
    this.started = true;
    if (isNew) await this.clearSession();
    const reply = await this.database.runExclusive(() => this.database.execProtocolRaw(messages));
    this.push(Buffer.from(reply));
  }

  /** The session outlives a connection, and the last one may have been dropped inside a transaction. */
  private async clearSession(): Promise<void> {
    await this.database.exec('ROLLBACK');
    await this.database.exec('DISCARD ALL');
  }
}
