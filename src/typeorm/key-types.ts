/** A kind of column that can be a key: one whose equal values have exactly one spelling. */
export interface KeyType {
  readonly sql: string;
  /** The text that PostgreSQL gives for the value, or undefined if the column cannot hold it. */
  canonical(value: unknown): string | undefined;
}

const PLAIN_INTEGER = /^[1-9]\d{0,17}$/;
const ANY_INTEGER = /^\s*([+-]?)0*(\d{1,19})\s*$/;
const MAX_INTEGER_TEXT = 100;
const PLAIN_UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
const ANY_UUID = /^\{?((?:[\da-f]{4}-?){7}[\da-f]{4})\}?$/i;

function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'bigint' || Number.isSafeInteger(value) ? String(value) : undefined;
}

// Every integer column is compared with bigints, so an id too large for a narrower one is merely absent.
const integer: KeyType = {
  sql: 'bigint',
  canonical(value) {
    const text = textOf(value);
    if (text === undefined || PLAIN_INTEGER.test(text)) return text;
    const match = text.length <= MAX_INTEGER_TEXT && ANY_INTEGER.exec(text);
    if (!match) return undefined;
    const number = BigInt(match.slice(1).join(''));
    return BigInt.asIntN(64, number) === number ? String(number) : undefined;
  },
};

const uuid: KeyType = {
  sql: 'uuid',
  canonical(value) {
    if (typeof value !== 'string') return undefined;
    if (PLAIN_UUID.test(value)) return value;
    const digits = ANY_UUID.exec(value.trim())?.[1]?.replaceAll('-', '').toLowerCase();
    return digits?.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  },
};

const text: KeyType = {
  sql: 'text',
  canonical(value) {
    const key = textOf(value);
    // A NUL would fail the whole batch, and a lone surrogate would be sent as another character.
    return key?.isWellFormed() && !key.includes('\0') ? key : undefined;
  },
};

export const KEY_TYPES: Readonly<Partial<Record<string, KeyType>>> = {
  int2: integer,
  int4: integer,
  int8: integer,
  uuid,
  text,
  varchar: text,
};
