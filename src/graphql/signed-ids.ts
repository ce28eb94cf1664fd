import { createCipheriv, createHmac, createSecretKey, hkdfSync, timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { IdCodec } from './id-codec';

const MIN_SECRET_LENGTH = 16;
const TAG_BYTES = 16;
/** Ids are padded to a multiple of this, so that length tells little about how many rows there are. */
const PAD_TO = 8;
const PAD_MARK = 0x80;
const MEMO = { max: 50_000, maxSize: 4_000_000, maxEntrySize: 256 };

/**
 * Opaque ids that only a holder of the secret can read or make, each valid for one type.
 *
 * The construction is SIV (Rogaway and Shrimpton's deterministic authenticated encryption): an HMAC-SHA-256 of the
 * type and the id, cut to 128 bits, is both the tag and the counter under which AES-256-CTR hides the id.
 */
export function signedIds(secret: string): IdCodec {
  if (typeof secret !== 'string' || secret.length < MIN_SECRET_LENGTH) {
    throw new TypeError(`signedIds needs a secret of at least ${MIN_SECRET_LENGTH} characters.`);
  }
  const derive = (use: string) =>
    createSecretKey(Buffer.from(hkdfSync('sha256', secret, '', `breakwater ids: ${use}`, 32)));
  const tagKey = derive('tag');
  const cipherKey = derive('cipher');

  const tagOf = (type: string, padded: Buffer) =>
    createHmac('sha256', tagKey).update(`${type}\0`).update(padded).digest().subarray(0, TAG_BYTES);
  // Counter mode is its own inverse, and holds nothing back for final().
  const crypt = (tag: Buffer, bytes: Buffer) => createCipheriv('aes-256-ctr', cipherKey, tag).update(bytes);

  function encode(type: string, id: string): string {
    const padded = Buffer.alloc((Math.floor(Buffer.byteLength(id) / PAD_TO) + 1) * PAD_TO);
    padded[padded.write(id)] = PAD_MARK;
    const tag = tagOf(type, padded);
    return Buffer.concat([tag, crypt(tag, padded)]).toString('base64url');
  }

  function decode(type: string, text: string): string | undefined {
    const bytes = Buffer.from(text, 'base64url');
    // Node's decoder skips stray characters, and an id must have one spelling.
    if (bytes.length <= TAG_BYTES || bytes.toString('base64url') !== text) return undefined;
    const tag = bytes.subarray(0, TAG_BYTES);
    const padded = crypt(tag, bytes.subarray(TAG_BYTES));
    if (!timingSafeEqual(tag, tagOf(type, padded))) return undefined;
    return padded.toString('utf8', 0, padded.lastIndexOf(PAD_MARK));
  }

  return { encode: remembered(encode), decode: remembered(decode) };
}

/** Refusals are not remembered, so forged ids cannot push real ones out. */
function remembered<Result extends string | undefined>(convert: (type: string, input: string) => Result) {
  const memos = new Map<string, LRUCache<string, string>>();
  return (type: string, input: string): Result | string => {
    let memo = memos.get(type);
    if (!memo) {
      memo = new LRUCache({ ...MEMO, sizeCalculation: (value, key) => value.length + key.length });
      memos.set(type, memo);
    }
    const known = memo.get(input);
    if (known !== undefined) return known;
    const result = convert(type, input);
    if (result !== undefined) memo.set(input, result);
    return result;
  };
}
