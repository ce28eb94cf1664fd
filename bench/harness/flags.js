import { fromProject } from './project.js';

const { Command, InvalidArgumentError } = fromProject('commander');

export function positive(text) {
  const value = Number(text.replaceAll('_', ''));
  if (!(value > 0 && value < Infinity)) throw new InvalidArgumentError('Give a number above 0.');
  return value;
}

export function whole(text) {
  const value = positive(text);
  if (!Number.isInteger(value)) throw new InvalidArgumentError('Give a whole number.');
  return value;
}

export const listOf = (allowed) => (text) =>
  text.split(',').map((name) => {
    if (allowed.includes(name)) return name;
    throw new InvalidArgumentError(`"${name}" is not one of ${allowed.join(', ')}.`);
  });

export const command = (script) => new Command(`npm run ${script} --`);

/** The flags of a benchmark that compares servers. */
export function comparisonFlags(script, { workloads, servers, seconds }) {
  return command(script)
    .option('--workloads <names>', workloads.join(', '), listOf(workloads))
    .option('--servers <names>', servers.join(', '), listOf(servers))
    .option('--rounds <n>', 'timed rounds for each server', whole, 3)
    .option('--seconds <s>', 'the length of a round', positive, seconds)
    .option('--shops <n>', 'shops to seed', whole, 5000)
    .option('--profile', "after the rounds, profile Breakwater's process on each workload")
    .parse()
    .opts();
}
