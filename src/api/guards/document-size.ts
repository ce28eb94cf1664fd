import {
  type ASTVisitor,
  type DocumentNode,
  type ExecutableDefinitionNode,
  type FieldNode,
  GraphQLError,
  isExecutableDefinitionNode,
  Kind,
  type SelectionSetNode,
  type ValidationContext,
  visit,
} from 'graphql';
import { enforce } from './size-limits';

/** A place in the response, and how many fields have asked for it. */
interface Slot {
  askers: number;
  children: Map<string, Slot>;
}

const newSlot = (): Slot => ({ askers: 0, children: new Map() });

/**
 * Some of the standard rules take quadratic time, and they run in the same pass as this one. So it measures the
 * whole document on entering it, and past a limit leaves them an empty document to walk.
 */
export function documentSizeRule(context: ValidationContext): ASTVisitor {
  return {
    Document(document) {
      try {
        measureText(document);
        measureExpansion(document, context);
        return undefined;
      } catch (error) {
        if (!(error instanceof GraphQLError)) throw error;
        context.reportError(error);
        return { ...document, definitions: [] };
      }
    },
  };
}

/** An error finds the line of each node that it names by reading the text from the top, so these multiply. */
function measureText(document: DocumentNode): void {
  enforce('characters', document.loc?.end ?? 0);
  enforce('lines', document.loc?.endToken.line ?? 0);
  enforce('definitions', document.definitions.length);
  visit(document, {
    enter(node) {
      if ('arguments' in node) enforce('arguments', node.arguments?.length ?? 0);
      if ('variableDefinitions' in node) enforce('variables', node.variableDefinitions?.length ?? 0);
    },
  });
}

/** Expands fragments as execution would, and stops at the first limit, so its own work is bounded too. */
function measureExpansion(document: DocumentNode, context: ValidationContext): void {
  const totals = { aliases: 0, selections: 0, repeats: 0 };
  const count = (limit: keyof typeof totals, amount: number) => enforce(limit, (totals[limit] += amount));
  const seen = new Set<ExecutableDefinitionNode>();
  const open = new Set<ExecutableDefinitionNode>();

  function expand(definition: ExecutableDefinitionNode, slot: Slot, depth: number, inlined: number): void {
    // A cycle is for the standard rules to report.
    if (open.has(definition)) return;
    seen.add(definition);
    open.add(definition);
    walk(definition.selectionSet, slot, depth, inlined);
    open.delete(definition);
  }

  function walk({ selections }: SelectionSetNode, slot: Slot, depth: number, inlined: number): void {
    enforce('depth', Math.max(depth, inlined));
    count('selections', selections.length);
    for (const selection of selections) {
      if (selection.kind === Kind.INLINE_FRAGMENT) {
        walk(selection.selectionSet, slot, depth, inlined + 1);
      } else if (selection.kind === Kind.FRAGMENT_SPREAD) {
        const fragment = context.getFragment(selection.name.value);
        if (fragment) expand(fragment, slot, depth, inlined);
      } else {
        const key = (selection.alias ?? selection.name).value;
        const child = slot.children.get(key) ?? newSlot();
        slot.children.set(key, child);
        if (selection.alias) count('aliases', 1);
        // Validation compares each pair of fields in a slot, and again for every inline fragment around them.
        count('repeats', child.askers++ * weight(selection) * (inlined + 1));
        if (selection.selectionSet) walk(selection.selectionSet, child, depth + 1, inlined);
      }
    }
  }

  // Operations go first; then the fragments that none of them uses, which are validated all the same.
  const definitions = document.definitions.filter(isExecutableDefinitionNode);
  const operations = definitions.filter(({ kind }) => kind === Kind.OPERATION_DEFINITION);
  for (const definition of [...operations, ...definitions]) {
    if (!seen.has(definition)) expand(definition, newSlot(), 1, 0);
  }
}

/** Comparing two fields prints their arguments and lists their selections. */
function weight({ arguments: args = [], selectionSet }: FieldNode): number {
  const characters = args.reduce((sum, { loc }) => sum + (loc ? loc.end - loc.start : 0), 0);
  return 1 + characters + (selectionSet?.selections.length ?? 0);
}
