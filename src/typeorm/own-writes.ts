import type { EntitySubscriberInterface, QueryRunner } from 'typeorm';

const LEADING_COMMENTS = /^(?:\s|--.*|\/\*(?:[^*]|\*(?!\/))*\*\/)*/;
const HARMLESS =
  'select|from|where|join|on|and|or|not|in|any|all|exists|as|by|over|filter|distinct|lateral|' +
  'count|sum|avg|min|max|coalesce|lower|upper|round|cast';
/** A bracket that follows anything but punctuation or a harmless word. */
const CALL = new RegExp(String.raw`\((?<!(?:[(,=<>+|]|(?:^|[\s(,])(?:${HARMLESS}))\s*\()`, 'i');
const SECOND_STATEMENT = /;\s*\S/;
const TRANSACTION_END = /\b(?:COMMIT|ROLLBACK|ABORT)\b|(?:^|;)\s*END\b/i;
const SCHEMA_CHANGE = /\b(?:ALTER|CREATE|DROP|TRUNCATE)\s/i;

/** For a statement outside a transaction. Even a SELECT can write, through a function. */
export function mayCommitWrite(sql: string): boolean {
  const statement = sql.replace(LEADING_COMMENTS, '');
  return !/^SELECT\b/i.test(statement) || CALL.test(statement) || SECOND_STATEMENT.test(statement);
}

/**
 * Reports each statement of the DataSource that may have committed a write, and whether the schema may have changed
 * with it. In doubt it reports, which costs the next load one poll.
 */
export function ownWrites(report: (schemaChanged: boolean) => void): EntitySubscriberInterface {
  // Raw SQL can end a transaction that TypeORM still takes for open.
  const ended = new WeakSet<QueryRunner>();
  const altering = new WeakSet<QueryRunner>();
  return {
    beforeTransactionStart: ({ queryRunner }) => void ended.delete(queryRunner),
    afterQuery({ query, queryRunner }) {
      if (SCHEMA_CHANGE.test(query)) altering.add(queryRunner);
      if (queryRunner.isTransactionActive && !ended.has(queryRunner)) {
        if (!TRANSACTION_END.test(query.replace(LEADING_COMMENTS, ''))) return;
        ended.add(queryRunner);
      }
      if (mayCommitWrite(query)) report(altering.has(queryRunner));
    },
  };
}
