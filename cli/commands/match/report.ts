import { sumBy, uniq } from 'es-toolkit';
import { abridge } from '../../../shared/abridge.ts';
import type { ScopedKey } from '../../../shared/model/key.ts';
import { counted, paint, plain } from '../../output.ts';
import { describeTarget, type Pairing } from './catalogue.ts';
import { type EventMatch, OUTCOMES, type Outcome } from './outcome.ts';

/** The most lines under an event for each label, such as `wakes`. A DNS change can name 1,000 records. */
const MOST_SHOWN = 10;

const COLORS = { routed: paint.green, unrouted: paint.yellow, ignored: paint.dim, invalid: paint.red };

/** The reasons that a user is likeliest to meet, in words. Any other is shown by its name alone. */
const MEANINGS = new Map([
  ['no-route', 'no object has any of its keys'],
  ['other-account-or-region', 'a key matches, but the account or region differs'],
  ['heartbeat', 'it only shows that events get through'],
  ['not-json', 'the text here is not valid JSON, or in a file from gcloud, valid YAML'],
]);

const distinctKeys = ({ keys }: EventMatch): string[] => uniq(keys.map(({ key }) => key));

export function asJson(matched: EventMatch): string {
  const { id, outcome, reason, woken } = matched;
  const targets = woken.map(({ target }) => target);
  return plain(JSON.stringify({ id, outcome, reason, keys: distinctKeys(matched), targets }));
}

/** `place` is where the event was read, as `file:line`. */
export function asText(matched: EventMatch, place: string): string {
  const { id, action, outcome, reason, woken, elsewhere } = matched;
  const used = new Set([...woken, ...elsewhere].map(({ ofEvent }) => ofEvent.key));
  const unused = distinctKeys(matched).filter((key) => !used.has(key));
  const why = [reason, MEANINGS.get(reason)].filter(Boolean).join(': ');
  const title = [action, id, `(${place})`].filter(Boolean).join(' ');
  return [
    `${COLORS[outcome](outcome.padEnd(9))}${plain(title)}`,
    ...detail('why', outcome === 'routed' ? [] : [why]),
    ...detail('wakes', woken.map(describeWake)),
    ...detail('skips', elsewhere.map(describeMiss)),
    ...detail('key', unused),
  ].join('\n');
}

export function summarise(counts: Readonly<Record<Outcome, number>>): string {
  const total = sumBy(OUTCOMES, (outcome) => counts[outcome]);
  return `${counted(total, 'event')}: ${OUTCOMES.map((outcome) => `${counts[outcome]} ${outcome}`).join(', ')}`;
}

const detail = (label: string, texts: readonly string[]): string[] =>
  abridge(texts, MOST_SHOWN).map((text) => `  ${paint.dim(label.padEnd(7))}${plain(text)}`);

const describeWake = ({ target, ofEvent }: Pairing): string => `${describeTarget(target)}, by ${ofEvent.key}`;

const describeMiss = ({ target, ofEvent, ofObject }: Pairing): string =>
  `${describeTarget(target)}: it has ${ofObject.key} in ${scopeOf(ofObject)}, the event in ${scopeOf(ofEvent)}`;

const scopeOf = ({ account, region }: ScopedKey): string => [account, region].filter(Boolean).join('/');
