const REDRAW_MS = 100;
const LOG_LINE_MS = 2000;

export type Progress = (what: string, done: number, total: number) => void;

export const formatCount = (count: number): string => count.toLocaleString('en-US');

/** Reports on standard error: a terminal gets one line that is redrawn, and a log gets a line now and then. */
export async function withProgress<T>(work: (progress: Progress) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let shownAt = -Infinity;
  try {
    return await work((what, done, total) => {
      const now = performance.now();
      if (done < total && now - shownAt < (stderr.isTTY ? REDRAW_MS : LOG_LINE_MS)) return;
      shownAt = now;
      const percent = done < total ? Math.floor((100 * done) / total) : 100;
      const line = `${what}: ${formatCount(done)} of ${formatCount(total)} (${percent}%)`;
      stderr.write(stderr.isTTY ? `\r${line}\x1b[K` : `${line}\n`);
    });
  } finally {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  }
}
