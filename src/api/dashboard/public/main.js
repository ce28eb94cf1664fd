import { charts } from './charts.js';
import { byId, render } from './dom.js';
import { clock } from './format.js';
import { funnel } from './funnel.js';
import { setUpInspector } from './inspector.js';
import { hotKeys, keyspaceRows } from './keys.js';
import { ask, isSignedIn, signIn, signOut } from './session.js';
import { events, health, identity, states } from './status.js';
import { setUpTheme } from './theme.js';

const REFRESH_MS = 1000;
const KEPT_POINTS = 15 * 60;

const offerKeyspaces = setUpInspector();
/** The last answer, with every point that its process has sent. */
let shown;
let pointer;

function drawTimeline() {
  if (!shown) return;
  const rangeMs = 1000 * byId('range').value;
  const points = shown.points.filter(({ at }) => shown.points.at(-1).at - at <= rangeMs);
  const { stages, caption } = funnel(points);
  render(byId('charts'), charts({ points, recent: shown.recent, rangeMs, pointer }));
  render(byId('funnel'), stages);
  byId('funnel-total').textContent = caption;
}

function draw() {
  const { stats } = shown;
  drawTimeline();
  render(byId('process'), identity(shown.process));
  render(byId('states'), states(stats));
  render(byId('health'), health(stats));
  render(byId('hot-keys'), hotKeys(shown.hotKeys));
  render(byId('keyspaces'), keyspaceRows(stats.keyspaces));
  render(byId('events'), events(stats));
  offerKeyspaces(Object.keys(stats.keyspaces));
}

/** `view` is live, stale or signed-out. */
function show(view, message = '') {
  document.body.dataset.view = view;
  byId('panels').hidden = view === 'signed-out' || !shown;
  byId('sign-in').hidden = view !== 'signed-out';
  byId('sign-out').hidden = view === 'signed-out' || !isSignedIn();
  byId('notice').hidden = view !== 'stale';
  byId(view === 'stale' ? 'notice' : 'refusal').textContent = message;
}

async function refresh() {
  const data = await ask('data', { process: shown?.process.id ?? '', since: shown?.points.at(-1)?.at ?? 0 });
  // After a restart, or behind a shared port, another process may answer. Their histories must not mix.
  const earlier = data.process.id === shown?.process.id ? shown.points : [];
  shown = { ...data, points: [...earlier, ...data.points].slice(-KEPT_POINTS) };
  draw();
  show('live');
}

/** Runs until the server asks for a token. */
async function watch() {
  try {
    if (!document.hidden || !shown) await refresh();
  } catch (error) {
    if (error.status === 401 || error.status === 403) {
      show('signed-out', isSignedIn() ? error.message : '');
      byId('token').focus();
      return signOut();
    }
    const age = shown ? ` These figures are from ${clock(shown.recent.at)}.` : '';
    show('stale', `The process is not answering.${age} Trying again…`);
  }
  setTimeout(watch, REFRESH_MS);
}

function point({ type, target, clientX }) {
  const box = type === 'pointermove' && target.closest('.plot')?.getBoundingClientRect();
  pointer = box ? (clientX - box.left) / box.width : undefined;
  drawTimeline();
}

byId('charts').addEventListener('pointermove', point);
byId('charts').addEventListener('pointerleave', point);
byId('range').addEventListener('change', drawTimeline);
byId('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  signIn(byId('token').value);
  byId('token').value = '';
  void watch();
});
byId('sign-out').addEventListener('click', () => {
  signOut();
  location.reload();
});
setUpTheme(byId('theme'));
void watch();
