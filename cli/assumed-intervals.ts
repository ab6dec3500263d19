import { uniq } from 'es-toolkit';
import { someOf } from '../shared/abridge.ts';
import { groupBy } from '../shared/collections.ts';
import type { AssumedInterval } from '../shared/model/providers.ts';
import { formatInterval, plain } from './output.ts';

const PROVIDERS_SHOWN = 5;

/** Says which intervals behind a figure could not be read, and why. It is empty if there are none. */
export function formatAssumed(assumed: readonly AssumedInterval[]): string {
  if (assumed.length === 0) return '';
  const byCause = groupBy(assumed, ({ pollSeconds, because }) => `${formatInterval(pollSeconds)}, since ${because}`);
  const lines = [...byCause].map(([cause, some]) => {
    const providers = uniq(some.map(({ provider }) => provider));
    const rest = providers.length > PROVIDERS_SHOWN ? ' --json names them all.' : '';
    return plain(`The interval of ${someOf(providers, PROVIDERS_SHOWN)} is assumed to be ${cause}.${rest}`);
  });
  return [...lines, "The setting polls.providerIntervals states a provider's interval."].join('\n');
}
