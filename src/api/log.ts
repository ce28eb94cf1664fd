import { type Logger, pino } from 'pino';
import type { Settings } from './settings';

/** One JSON object a line, on standard output. Lines are rare, so each is written at once and none is lost. */
export function createLog(settings: Settings): Logger {
  return pino(
    {
      level: settings.LOG_LEVEL,
      formatters: { level: (level) => ({ level }) },
      timestamp: pino.stdTimeFunctions.isoTime,
    },
    pino.destination({ sync: true }),
  );
}
