import { byId, h, render } from './dom.js';
import { clock, duration } from './format.js';
import { keyButton } from './keys.js';
import { ask } from './session.js';

const FILTER = {
  maybe: ['May exist', 'It is let through', 'good'],
  absent: ['Absent', 'It is turned away', 'filter'],
  building: ['Not built yet', 'Every key is let through', 'warn'],
  none: ['None', 'Not for this keyspace', 'plain'],
};
const UNKNOWN = ['Unknown', 'Redis is not in use', 'plain'];

const tier = (held) =>
  held
    ? [held.empty ? 'Empty sentinel' : 'Held', `${duration(held.ageMs)} old`, 'good']
    : ['Not held', 'No entry', 'plain'];

const lock = (locked) =>
  locked ? ['Taken', 'A rebuild is running', 'warn'] : ['Free', 'No rebuild is running', 'plain'];

/** One row a line. */
function valueText(value) {
  const isList = Array.isArray(value) && value.length > 0 && value.every(Array.isArray);
  return (isList ? value : [value])
    .map((row) => JSON.stringify(row, null, 1).replace(/\n\s*/g, ' '))
    .join('\n');
}

/** A computed result is stored as its text, followed by what it depends on. */
const textOf = (keyspace, { value }) => (keyspace.endsWith('()') ? String(value?.[0]) : valueText(value));

function describe({ keyspace, key, filter, near, redis, locked, dependencies }) {
  if (key === null)
    return [h('p.empty', `No row can have that key in ${keyspace}, so it is absent with no lookup.`)];
  const fact = (name, [verdict, detail, tone]) =>
    h(`div.${tone}`, h('dt', name), h('dd', h('b', verdict), h('small', detail)));
  const held = near ?? redis;
  const differs = near && redis && valueText(near.value) !== valueText(redis.value);
  const value = (title, copy) => [h('h3', title), h('pre', { tabindex: 0 }, textOf(keyspace, copy))];
  return [
    h(
      'dl.facts',
      fact('Filter', FILTER[filter]),
      fact('Near tier', tier(near)),
      fact('Redis', locked === null ? UNKNOWN : tier(redis)),
      fact('Lock', locked === null ? UNKNOWN : lock(locked)),
    ),
    ...(held ? value(`Value in ${near ? 'the near tier' : 'Redis'}, at ${clock(Date.now())}`, held) : []),
    ...(differs ? value('Value in Redis', redis) : []),
    ...(dependencies.length > 0
      ? [
          h('h3', 'Depends on'),
          h(
            'p.dependencies',
            dependencies.map((cited) => keyButton(cited)),
          ),
        ]
      : []),
  ];
}

/** Returns the function that offers the keyspaces to choose from. */
export function setUpInspector() {
  const [keyspace, key, result] = ['keyspace', 'key', 'inspection'].map(byId);
  let latest = 0;

  async function inspect() {
    const mine = ++latest;
    const shown = await ask('inspect', { keyspace: keyspace.value, key: key.value }).then(
      describe,
      (error) => [h('p.error', error.message)],
    );
    if (mine === latest) render(result, shown);
  }

  byId('inspect').addEventListener('submit', (event) => {
    event.preventDefault();
    void inspect();
  });
  document.addEventListener('click', ({ target }) => {
    const chosen = target.closest('button.key')?.dataset;
    if (!chosen) return;
    keyspace.value = chosen.keyspace;
    key.value = chosen.key;
    void inspect().then(() => result.scrollIntoView({ block: 'nearest' }));
  });

  return (names) => {
    const chosen = keyspace.value;
    render(
      keyspace,
      names.toSorted().map((name) => h('option', name)),
    );
    const wanted = [chosen, 'Shop.id'].find((name) => names.includes(name));
    if (wanted && wanted !== keyspace.value) keyspace.value = wanted;
  };
}
