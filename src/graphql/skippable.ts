const marked = new WeakSet<object>();

/** Declares that an Apollo plugin need not see every request, so that pure queries may be answered without it. */
export function skippable<Plugin extends object>(plugin: Plugin): Plugin {
  marked.add(plugin);
  return plugin;
}

/** Options that change what Apollo answers in ways that a compiled operation would not follow. */
const UNFOLLOWED = ['rootValue', 'fieldResolver', 'stringifyResult', 'gateway'];

/** Why no request may go round this Apollo, if there is a reason. */
export function reasonNotToSkip(options: {
  plugins?: readonly object[];
  apollo?: { key?: string };
}): string | undefined {
  const option = UNFOLLOWED.find((name) => (options as Record<string, unknown>)[name] !== undefined);
  if (option) return `Apollo's ${option} option could change a response`;
  if (options.apollo?.key ?? process.env.APOLLO_KEY)
    return 'usage reporting (APOLLO_KEY) must see every request';
  const plugins = options.plugins ?? [];
  const index = plugins.findIndex((plugin) => 'requestDidStart' in plugin && !marked.has(plugin));
  if (index < 0) return undefined;
  return `plugins[${index}] could refuse or change a response; if it need not see cached queries, wrap it in skippable()`;
}
