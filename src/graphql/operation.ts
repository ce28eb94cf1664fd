import {
  Kind,
  visit,
  type DocumentNode,
  type FragmentDefinitionNode,
  type GraphQLSchema,
  type OperationDefinitionNode,
} from 'graphql';
import type { MaybePromise } from '../cache/maybe-promise';
import type { Reader } from '../cache/reader';
import type { Arguments } from './cached-field';
import { Compiler, MAX_FIELDS } from './compiler';
import { variableCoercer, type Coerce } from './inputs';
import type { KeptJson } from './kept';
import { Output, Run, type Write } from './output';
import type { Field, PureField } from './purity';

/** Each setting of an operation's `@skip` and `@include` variables is compiled apart, up to this many. */
const MAX_VARIANTS = 32;

export interface Accepted {
  readonly schema: GraphQLSchema;
  readonly document: DocumentNode;
  readonly operation: OperationDefinitionNode;
}

/** Looks at an operation once, and returns the check for each request's variables. Either may throw to refuse. */
export type Limit = (accepted: Accepted) => (variables: Record<string, unknown>) => void;

/** A query that Apollo has parsed, validated and answered, and that keeps coming back. */
export class Operation {
  /** Known to be impure, whatever its variables. */
  impure = false;
  /** How many fields its plans hold. */
  size = 0;
  private readonly plans = new Map<string, Write<unknown> | undefined>();
  private readonly coerce: Coerce;
  private readonly switches = new Set<string>();
  private readonly fragments = Object.create(null) as Record<string, FragmentDefinitionNode>;

  constructor(
    private readonly accepted: Accepted,
    private readonly pure: ReadonlyMap<Field, PureField>,
    private readonly newKept: () => KeptJson,
    private readonly check: ReturnType<Limit> | undefined,
    private readonly onGrown: () => void,
  ) {
    this.coerce = variableCoercer(accepted.schema, accepted.operation);
    visit(accepted.document, {
      FragmentDefinition: (fragment) => void (this.fragments[fragment.name.value] = fragment),
      Directive: (directive) => {
        for (const { value } of directive.arguments ?? []) {
          if (value.kind === Kind.VARIABLE) this.switches.add(value.name.value);
        }
      },
    });
  }

  get characters(): number {
    return this.accepted.document.loc?.end ?? 0;
  }

  /** A function that writes the `data` of the response, or undefined if these variables make it Apollo's. */
  prepare(given: Arguments): ((reader: Reader) => MaybePromise<string>) | undefined {
    const variables = this.coerce(given);
    if (!variables) return undefined;
    this.check?.(variables);
    const plan = this.planFor(variables);
    return plan && ((reader) => Output.render(plan, undefined, new Run(reader, variables)));
  }

  private planFor(variables: Arguments): Write<unknown> | undefined {
    let variant = '';
    for (const name of this.switches) {
      const value = variables[name];
      variant += typeof value === 'boolean' ? Number(value) : value === undefined ? 'u' : 'n';
    }
    const { plans } = this;
    if (plans.has(variant) || plans.size >= MAX_VARIANTS || this.size > MAX_FIELDS) return plans.get(variant);
    const compiler = new Compiler(this.accepted.schema, this.pure, this.newKept, this.fragments, variables);
    try {
      plans.set(variant, compiler.operation(this.accepted.operation));
    } catch {
      plans.set(variant, undefined);
      this.impure = this.switches.size === 0;
    }
    this.size += compiler.fields;
    this.onGrown();
    return plans.get(variant);
  }
}
