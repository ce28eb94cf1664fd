import fc from 'fast-check';
import { buildSchema, getArgumentValues, getVariableValues, parse } from 'graphql';
import { argumentReader, variableCoercer } from '../../src/graphql/inputs';

const TYPES = [
  'ID',
  'ID!',
  'Int',
  'Int! = 4',
  'Float',
  'String = "x"',
  'Boolean!',
  'Side',
  'Box',
  '[ID!]!',
  '[[Int]]',
];
const leaf = fc.constantFrom(undefined, null, '', '7', 'LEFT', 7, 1.5, 2 ** 31, true, {}, { size: 2 });
const value = fc.oneof(leaf, fc.array(fc.oneof(leaf, fc.array(leaf, { maxLength: 2 })), { maxLength: 2 }));

/** What a function gives, as plain data, or that it throws. */
function outcome(run) {
  try {
    const result = run();
    return result && Object.entries(result);
  } catch {
    return 'throws';
  }
}

test.each(TYPES.flatMap((type) => ['v', 'constructor'].map((name) => [name, type])))(
  '$%s: %s gives the variables and arguments that graphql-js gives',
  (name, type) => {
    const schema = buildSchema(
      `enum Side { LEFT } input Box { size: Int } type Query { f(a: ${type}): Int }`,
    );
    const operation: any = parse(`query ($${name}: ${type}) { f(a: $${name}) }`).definitions[0];
    const [field, node] = [schema.getQueryType().getFields().f, operation.selectionSet.selections[0]];
    const [coerce, read] = [variableCoercer(schema, operation), argumentReader(field, node)];

    fc.assert(
      fc.property(value, (sent) => {
        const given = JSON.parse(JSON.stringify({ [name]: sent, undeclared: 1 }));
        const { coerced } = getVariableValues(schema, operation.variableDefinitions, given);

        expect(outcome(() => coerce(given))).toEqual(outcome(() => coerced));
        if (!coerced) return;
        expect(outcome(() => read(coerce(given)))).toEqual(
          outcome(() => getArgumentValues(field, node, coerced)),
        );
      }),
      { seed: 1, numRuns: 200 },
    );
  },
);
