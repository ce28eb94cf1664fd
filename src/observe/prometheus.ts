import type * as PromClient from 'prom-client';
import { metricFamilies } from './metric-families';
import type { CacheStats } from './snapshot';

/** Renders a snapshot, in a registry of its own: nothing is registered globally, and no hit calls prom-client. */
export async function toPrometheus(stats: CacheStats, labels: Record<string, string> = {}): Promise<string> {
  // Loaded at the first scrape. Not by `import()`, which a CommonJS user's jest refuses.
  const { AggregatorRegistry } = require('prom-client') as typeof PromClient;
  const metrics = metricFamilies(stats).map(({ type, name, help, samples }) => ({
    type,
    name: `breakwater_${name}`,
    help,
    aggregator: 'first',
    values: samples.map(({ suffix = '', ...sample }) => ({
      ...sample,
      metricName: `breakwater_${name}${suffix}`,
    })),
  }));
  // The one public way to give prom-client histograms that are already counted.
  const registry = AggregatorRegistry.aggregate([metrics]);
  registry.setDefaultLabels(labels);
  return registry.metrics();
}
