import { InvalidArgumentError } from 'commander';
import { wholeNumber } from '../settings';

/** A commander parser. It takes 100,000 and 100_000 as well as 100000. */
export function wholeNumberOption(min: number, max: number): (text: string) => number {
  return (text) => {
    const { data, error } = wholeNumber(min, max).safeParse(
      text.trim().replace(/(?<=\d)[,_](?=\d{3}(\D|$))/g, ''),
    );
    if (error) throw new InvalidArgumentError(`It ${error.issues[0]?.message}.`);
    return data;
  };
}
