import type { Origin } from '../cache/observer';
import type { Reader } from '../cache/reader';
import type { Host } from './host';

// Written out, not imported: Apollo's types differ between `import` and `require`, and this must fit both.
interface RequestContext {
  readonly contextValue: object;
  readonly request: { readonly http?: object };
  readonly operation?: { readonly operation: string };
}

type Result = { extensions?: Record<string, unknown> };
interface ResponseContext extends RequestContext {
  readonly response: {
    readonly body: { kind: 'single'; singleResult: Result } | { kind: 'incremental'; initialResult: Result };
  };
}

export interface CachePlugin {
  requestDidStart(
    request: RequestContext,
  ): Promise<{ willSendResponse(request: ResponseContext): Promise<void> }>;
}

/** For each keyspace: where its keys came from, and when the last of them was in hand, from the request's start. */
export type Trace = Record<string, { keys: Partial<Record<Origin, number>>; ms: number }>;

/** What a request brings from the handler, keyed by its HTTP request. */
export const handovers = new WeakMap<object, Pick<Reader, 'startedAt' | 'failures'>>();

/** Marks where a request starts, holds a mutation's response until every process sees it, and fills `extensions`. */
export function cachePlugin(host: Host): CachePlugin {
  const { requests, environment } = host;
  const { runtime, observer } = environment;
  return {
    async requestDidStart({ contextValue, request }) {
      const handover = request.http && handovers.get(request.http);
      const reader = requests.begin(contextValue, handover?.startedAt ?? runtime.now());
      reader.failures = handover?.failures;
      const trace: Trace | undefined = requests.wantsTrace(contextValue) ? {} : undefined;
      if (trace) {
        reader.trace = (keyspace, origin) => {
          const line = (trace[keyspace] ??= { keys: {}, ms: 0 });
          line.keys[origin] = (line.keys[origin] ?? 0) + 1;
          line.ms = Math.round((runtime.now() - reader.startedAt) * 100) / 100;
        };
      }
      return {
        async willSendResponse({ operation, response: { body } }) {
          requests.end(contextValue);
          if (operation?.operation === 'mutation') await host.flush();
          if (trace || reader.unverified) {
            const result = body.kind === 'single' ? body.singleResult : body.initialResult;
            const cache = { ...(reader.unverified && { unverified: true }), ...(trace && { trace }) };
            result.extensions = { ...result.extensions, cache };
          }
          observer.responded('apollo', reader.startedAt);
        },
      };
    },
  };
}
