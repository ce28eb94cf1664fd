import type { IncomingMessage } from 'node:http';
import { MIMEType, TextDecoder } from 'node:util';
import { LRUCache } from 'lru-cache';

const MAX_KINDS = 200;

/** All requests whose method and headers Apollo cannot tell apart. */
export interface RequestKind {
  /** Absent unless the body is JSON in a known charset. */
  readonly decoder: TextDecoder | undefined;
  readonly unknownCharset: boolean;
  /**
   * The headers, as a flat list, that Apollo sent when it accepted a pure query of this kind. So the CSRF rule and
   * content negotiation are Apollo's own, and a kind that it has not accepted never takes the short cut.
   */
  responseHeaders: readonly string[] | undefined;
}

export class RequestKinds {
  private readonly kinds = new LRUCache<string, RequestKind>({ max: MAX_KINDS });
  private readonly flags: readonly string[];
  /** Most requests are of the kind before them, and comparing is cheaper than looking up. */
  private last?: { method?: string; type?: string; accept?: string; flags: string; kind: RequestKind };

  constructor(csrfHeaders: readonly string[]) {
    this.flags = csrfHeaders.map((name) => name.toLowerCase());
  }

  of({ method, headers }: IncomingMessage): RequestKind {
    const { 'content-type': type, accept } = headers;
    let flags = '';
    for (const name of this.flags) flags += headers[name] ? '1' : '0';
    const { last } = this;
    if (
      last &&
      last.method === method &&
      last.type === type &&
      last.accept === accept &&
      last.flags === flags
    )
      return last.kind;
    const signature = JSON.stringify([method, type, accept, flags]);
    let kind = this.kinds.get(signature);
    if (!kind) this.kinds.set(signature, (kind = { ...decoding(type), responseHeaders: undefined }));
    this.last = { method, type, accept, flags, kind };
    return kind;
  }
}

function decoding(contentType: string | undefined): Omit<RequestKind, 'responseHeaders'> {
  let isJson = false;
  try {
    const { essence, params } = new MIMEType(contentType ?? '');
    isJson = essence === 'application/json';
    const decoder = isJson ? new TextDecoder(params.get('charset') ?? 'utf-8', { fatal: true }) : undefined;
    return { decoder, unknownCharset: false };
  } catch {
    return { decoder: undefined, unknownCharset: isJson };
  }
}
