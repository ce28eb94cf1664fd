import type { IdCodec } from './id-codec';

/** Relay's global ids: `Type:id` in base64. They are bound to a type, but anyone can read or make one. */
export function globalIds(): IdCodec {
  const encode = (type: string, id: string) => Buffer.from(`${type}:${id}`).toString('base64');
  return {
    encode,
    decode(type, text) {
      const id = Buffer.from(text, 'base64')
        .toString()
        .slice(type.length + 1);
      // This checks the type, and refuses the other spellings that Node's lenient decoder lets through.
      return encode(type, id) === text ? id : undefined;
    },
  };
}
