import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { IdCodec } from '../../index';
import { TRACE_HEADER } from '../dashboard/access';
import { exampleQueries } from './example-queries';
import { type Page, type Pages, send } from './router';

/** The build copies GraphiQL and React here, which keeps their hundred packages out of our dependencies. */
const ASSETS = join(__dirname, 'graphiql');

const POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; img-src 'self' data:; frame-ancestors 'none'";

const HTML = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Breakwater GraphiQL</title>
    <link rel="icon" href="data:," />
    <link rel="stylesheet" href="/graphiql/graphiql.css" />
  </head>
  <body style="margin: 0">
    <div id="graphiql" style="height: 100dvh"></div>
    <script src="/graphiql/react.js"></script>
    <script src="/graphiql/react-dom.js"></script>
    <script src="/graphiql/graphiql.js"></script>
    <script src="/graphiql/start.js"></script>
  </body>
</html>
`;

const asset =
  (name: string, type: string): Page =>
  async (_req, res) => {
    const body = await readFile(join(ASSETS, name));
    res.setHeader('cache-control', 'max-age=3600');
    send(res, 200, type, body);
  };

/** With `traced`, the example queries ask where each key came from. */
export function graphiqlPages(ids: IdCodec | undefined, traced: boolean): Pages {
  const headers = traced ? JSON.stringify({ [TRACE_HEADER]: '1' }, null, 2) : '';
  const queries = exampleQueries((type, row) => ids?.encode(type, String(row)) ?? String(row));
  const start = `ReactDOM.createRoot(document.getElementById('graphiql')).render(
  React.createElement(GraphiQL, {
    fetcher: GraphiQL.createFetcher({ url: '/graphql', enableIncrementalDelivery: false }),
    defaultTabs: ${JSON.stringify(queries.map((query) => ({ query, headers })))},
    defaultHeaders: ${JSON.stringify(headers)},
    defaultEditorToolsVisibility: true,
  }),
);
`;
  return {
    '/': (_req, res) => res.writeHead(302, { location: '/graphql' }).end(),
    '/graphql': (_req, res) => {
      res.setHeader('content-security-policy', POLICY).setHeader('vary', 'accept');
      send(res, 200, 'text/html', HTML);
    },
    '/graphiql/start.js': (_req, res) => send(res, 200, 'text/javascript', start),
    '/graphiql/react.js': asset('react.js', 'text/javascript'),
    '/graphiql/react-dom.js': asset('react-dom.js', 'text/javascript'),
    '/graphiql/graphiql.js': asset('graphiql.js', 'text/javascript'),
    '/graphiql/graphiql.css': asset('graphiql.css', 'text/css'),
  };
}
