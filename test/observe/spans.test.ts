import { SpanStatusCode, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { jumpingClock } from '../fixtures/clock';
import { watchedBlog } from './watched-blog';

const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
const tracer = provider.getTracer('app');

beforeAll(() => provider.register());
afterAll(() => provider.shutdown());

/** The spans that ended since the last call, but for a filter's scan. */
function ended() {
  const spans = exporter.getFinishedSpans().filter(({ name }) => name !== 'breakwater.scan');
  exporter.reset();
  return spans;
}

describe('OpenTelemetry', () => {
  it('gets one span for each lookup, rebuild and refresh, and none for a hit', async () => {
    const { runtime, jump } = jumpingClock();
    const { settled } = await watchedBlog({ runtime, defaults: { ttl: 60, strategy: 'LOGICAL' } });
    const attributes = { 'breakwater.keyspace': 'Author.id', 'breakwater.keys': 3 };
    const read = async () => (await settled('{ authors(ids: [1, 2, 3]) { id } }'), ended());

    expect(await read()).toMatchObject([
      { name: 'breakwater.lookup', attributes },
      { name: 'breakwater.rebuild', attributes },
    ]);
    expect(await read()).toEqual([]);
    jump(61);
    expect(await read()).toMatchObject([{ name: 'breakwater.refresh', attributes }]);
  });

  it("nests the source's spans under the rebuild, which belongs to no one request", async () => {
    const { cache } = await watchedBlog();
    const rates = cache.define('rates', async (keys) => (tracer.startSpan('fetch').end(), keys));

    const activeAfterwards = await tracer.startActiveSpan('request', async (request) => {
      await rates.load(1);
      return trace.getActiveSpan() === request;
    });

    const spans = Object.fromEntries(ended().map((span) => [span.name, span]));
    const rebuild = spans['breakwater.rebuild'];
    expect(spans.fetch.parentSpanContext.spanId).toBe(rebuild.spanContext().spanId);
    expect(rebuild.parentSpanContext).toBeUndefined();
    expect(activeAfterwards).toBe(true);
  });

  it("marks a failed load with the error's code, and not with its message", async () => {
    const { cache } = await watchedBlog();
    const error = Object.assign(new Error('password=hunter2'), { code: 'ECONNRESET' });
    const rates = cache.define('rates', () => Promise.reject(error));

    await expect(rates.load(1)).rejects.toThrow(error);

    const { status, events } = ended().find(({ name }) => name === 'breakwater.rebuild');
    expect(status).toEqual({ code: SpanStatusCode.ERROR, message: 'ECONNRESET' });
    expect(events).toEqual([]);
  });
});
