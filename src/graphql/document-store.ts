import type { DocumentStore } from '@apollo/server';
import type { DocumentNode } from 'graphql';
import { LRUCache } from 'lru-cache';

const BUDGET_BYTES = 32 * 2 ** 20;
/** A token, with the nodes and locations that are made from it. */
const BYTES_PER_TOKEN = 400;

/**
 * Where Apollo keeps validated documents. Its own store weighs one by the JSON of its nodes, which leaves out the
 * source text and tokens that they hold on to, so documents padded with comments would fill the heap.
 */
export function boundedDocumentStore(): DocumentStore {
  const documents = new LRUCache<string, DocumentNode>({ maxSize: BUDGET_BYTES, sizeCalculation: weigh });
  return {
    get: async (key) => documents.get(key),
    set: async (key, document) => void documents.set(key, document),
    delete: async (key) => documents.delete(key),
  };
}

function weigh(document: DocumentNode): number {
  const { loc } = document;
  // Under `noLocation`, the nodes are all there is.
  if (!loc) return 4 * JSON.stringify(document).length;
  let bytes = 2 * loc.source.body.length;
  for (let token = loc.startToken.next; token; token = token.next) bytes += BYTES_PER_TOKEN;
  return bytes;
}
