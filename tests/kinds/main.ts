/**
 * Counts the kinds of a controller whose objects get a key that their write calls also produce. tests/kinds/README.md has
 * the method. Usage: tsx tests/kinds/main.ts [--explain GLOB] BOTOCORE_DATA CHECKOUT...
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fitsGlob } from '../../shared/glob.ts';
import { callsOf } from './calls.ts';
import { imagine } from './resource.ts';
import { identify, printScore, read, wakes } from './score.ts';
import { type Kind, readExternalNames, readKinds } from './sources.ts';
import { eventOf, objectOf } from './synthesize.ts';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { explain: { type: 'string' } } });
const [botocore, ...checkouts] = positionals;
if (checkouts.length === 0) throw new Error('expected the data folder of botocore, then one or more checkouts');

function measure(kind: Kind, settings?: Map<string, string>) {
  const name = `${kind.kind}.${kind.group.split('.')[0]}`;
  const { model, calls, nouns, holds } = callsOf(kind, botocore);
  if (calls.length === 0)
    return { name, object: { apiVersion: `${kind.group}/v1`, kind: kind.kind }, calls, missed: [] };
  const resource = imagine(model, calls, nouns, 'one');
  // A child's name is unique only within its parent, so the other resource is then its namesake.
  const { isNamedChild, isNamedWithinId } = resource;
  const namesake = isNamedChild || isNamedWithinId ? { seed: 'one', ofAll: isNamedWithinId } : undefined;
  const stranger = imagine(model, calls, nouns, 'other', namesake);
  const [object, strange] = [resource, stranger].map((of) => objectOf(kind, of, holds, settings?.get(name)));
  const events = calls.map((call) => ({ call, event: eventOf(model, call, resource) }));
  if (values.explain && fitsGlob(values.explain, name)) {
    const calls = events.map(({ event }) => ({ request: event.detail.requestParameters, reading: read(event) }));
    console.error(JSON.stringify({ name, object, identity: identify(object), calls }));
  }
  const missed = events.filter(({ event }) => !wakes(event, object)).map(({ call }) => call);
  return { name, object, calls, missed, wakesStranger: events.some(({ event }) => wakes(event, strange)) };
}

const results = checkouts.flatMap((checkout) => {
  const settings = existsSync(join(checkout, 'config/externalname.go')) ? readExternalNames(checkout) : undefined;
  return readKinds(checkout).map((kind) => measure(kind, settings));
});
const strangers = results.filter(({ wakesStranger }) => wakesStranger).map(({ name }) => name);
console.log(`Also woken by calls on another resource of the kind: ${strangers.join(', ') || 'none'}\n`);
printScore(results);
