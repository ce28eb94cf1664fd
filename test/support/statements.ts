/** The library's key scan for a filter. */
export const isKeyScan = (sql: string) => sql.includes('/* breakwater scan */');

/** Polls of the change log, and its upkeep. */
export const isHousekeeping = (sql: string) => sql.includes('breakwater.');

/** A read of the application's rows: what a cache is there to save. */
export const isRowSelect = (sql: string) =>
  /\bselect\b.*\bfrom\b/is.test(sql) && !isKeyScan(sql) && !isHousekeeping(sql);

/** Takes the bytes that a PostgreSQL client sends, and reports each statement that it asks to have run. */
export function statementReader(report: (sql: string) => void) {
  const prepared = new Map<string, string>();
  let pending = Buffer.alloc(0);

  return (chunk: Buffer) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 5) {
      // Start-up messages have no type byte: they begin with the high byte of their length.
      const lengthAt = pending[0] === 0 ? 0 : 1;
      const end = lengthAt + pending.readInt32BE(lengthAt);
      if (pending.length < end) return;

      const type = pending.toString('latin1', 0, 1);
      const [first, second] = pending.toString('utf8', 5, end).split('\0', 2);
      if (type === 'Q') report(first);
      if (type === 'P') prepared.set(first, second);
      if (type === 'B') report(prepared.get(second)!);
      pending = pending.subarray(end);
    }
  };
}
