import { Argument, InvalidArgumentError } from 'commander';
import { entities } from '../database/entities';
import type { Services } from '../open-cache';
import { canonicalId } from '../resolvers/row-ids';

const NAMES = entities.map(({ name }) => name);

function parseEntity(text: string): string {
  const wanted = text.toLowerCase().replaceAll('_', '').replace(/s$/, '');
  const found = NAMES.find((name) => name.toLowerCase() === wanted);
  if (!found) throw new InvalidArgumentError(`Unknown entity: it must be one of ${NAMES.join(', ')}.`);
  return found;
}

/** Takes an entity's name or its table's, in any case. */
export const entityArgument = () =>
  new Argument('<entity>', `one of ${NAMES.join(', ')}`).argParser(parseEntity);

export const ID_HELP = 'as in the database or, under ID_SECRET, as clients see it';

/** Unlike a query, a command refuses an id that no row can have: it is a typing slip. */
export function rowId({ ids }: Services, entity: string, text: string): string {
  const id = canonicalId(ids?.decode(entity, text) ?? text);
  if (id === undefined) throw new Error(`${JSON.stringify(text)} cannot be the id of a ${entity}`);
  return id;
}
