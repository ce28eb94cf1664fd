/** Turns database keys into the ids that clients see, and back. Both directions must be pure functions. */
export interface IdCodec {
  encode(type: string, id: string): string;
  /** Undefined for text that is no id of this type. Such an id is absent, with no I/O. */
  decode(type: string, text: string): string | undefined;
}
