import { configFrom } from '../../shared/config/load.ts';
import { KNOWN_GAPS } from '../../shared/matching/gaps.ts';
import { createIdentifier } from '../../shared/matching/identify.ts';
import { createEventReader } from '../../shared/matching/read.ts';
import { sameResource } from '../../shared/model/key.ts';
import { fitsKind } from '../../shared/model/target.ts';

const { config } = configFrom({});
export const read = createEventReader(config);
export const identify = createIdentifier(config);

export const wakes = (event, object): boolean =>
  (read(event).keys ?? []).some((key) => identify(object).keys.some((route) => sameResource(key, route)));

/** A kind's write calls, and those that left its object asleep. */
export interface Result {
  readonly name: string;
  readonly object: { apiVersion: string; kind: string };
  readonly calls: readonly string[];
  readonly missed: readonly string[];
}

/** A gap of only some objects does not excuse a call that leaves the others asleep. */
export const alwaysHasGap = (object): boolean =>
  Object.values(KNOWN_GAPS)
    .flatMap(({ objects }) => objects)
    .some(({ kinds, conditions }) => conditions.length === 0 && fitsKind(kinds, object));

const isWoken = ({ calls, missed }: Result) => calls.length > 0 && missed.length === 0;

/** Lists the kinds that some call does not wake, then the totals. It fails if one of those kinds is not a known gap. */
export function printScore(results: readonly Result[]): void {
  const unwoken = results.filter((result) => !isWoken(result));
  for (const { name, object, calls, missed } of unwoken) {
    const fault = calls.length === 0 ? 'no write call found' : `not woken by ${missed.join(', ')} (of ${calls.length})`;
    console.log(`${alwaysHasGap(object) ? 'gap ' : 'MISS'} ${name}: ${fault}`);
  }
  const misses = unwoken.filter(({ object }) => !alwaysHasGap(object)).length;
  const share = (count: number) =>
    `${count} of ${results.length} kinds (${((100 * count) / results.length).toFixed(1)}%)`;
  console.log(`\nWoken by every call: ${share(results.length - unwoken.length)}`);
  console.log(`Woken by every call, or a known gap: ${share(results.length - misses)}`);
  if (misses > 0) process.exitCode = 1;
}
