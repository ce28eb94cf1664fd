import type { Capture, Need } from './ensure-capture';
import { quoteText } from './postgres';

/** The statements of one upkeep, for a transaction of their own. */
export function upkeepSql(needs: readonly Need[], capture: Capture): string {
  const reliedOn = quoteText(
    JSON.stringify(Object.fromEntries(needs.map((need) => [need.name, need.columns]))),
  );
  const upkeep = `SELECT breakwater.upkeep(${reliedOn})`;
  if (capture === 'verify') return upkeep;
  // A table that was dropped and made again, as by `synchronize(true)`, gets its triggers back. If that fails, the
  // table is reset, and the next upkeep tries again. Triggers that somebody has disabled are left as they are.
  const recapture = `DECLARE bare record;
    BEGIN
      FOR bare IN SELECT target, ARRAY(SELECT jsonb_array_elements_text(value)) AS columns
        FROM jsonb_each(${reliedOn}), to_regclass(key) target
        WHERE target IS NOT NULL
          AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = target AND tgname = 'breakwater_row')
      LOOP
        SET LOCAL lock_timeout = '100ms';
        BEGIN PERFORM breakwater.capture(bare.target, bare.columns); EXCEPTION WHEN OTHERS THEN EXIT; END;
      END LOOP;
      SET LOCAL lock_timeout TO DEFAULT;
    END`;
  return `DO ${quoteText(recapture)}; ${upkeep}`;
}
