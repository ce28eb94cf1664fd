import { SpanStatusCode, trace } from '@opentelemetry/api';
import { describe, type Work } from '../cache/observer';

/**
 * Runs a batch in a span, under which the spans of an instrumented pg or ioredis nest. The span is a root,
 * because a batch serves many requests and belongs to none of them.
 */
export function inSpan<T>(work: Work, keyspace: string, keys: number, run: () => Promise<T>): Promise<T> {
  const attributes = { 'breakwater.keyspace': keyspace, 'breakwater.keys': keys };
  // Asked for each time, since the app may register its provider after this module has loaded.
  const tracer = trace.getTracer('breakwater');
  return tracer.startActiveSpan(`breakwater.${work}`, { root: true, attributes }, (span) => {
    const result = run();
    result.then(
      () => span.end(),
      (error: unknown) => span.setStatus({ code: SpanStatusCode.ERROR, message: describe(error) }).end(),
    );
    return result;
  });
}
