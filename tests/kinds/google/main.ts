/**
 * Counts the kinds of provider-upjet-gcp that their own writes wake. tests/kinds/README.md has the method.
 * Usage: tsx tests/kinds/google/main.ts [--explain GLOB] PROVIDER_UPJET_GCP TERRAFORM_PROVIDER_GOOGLE DISCOVERY CATALOGUE
 */
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { uniqBy } from 'es-toolkit';
import { keysForName } from '../../../shared/clouds/index.ts';
import { fitsGlob } from '../../../shared/glob.ts';
import { alwaysHasGap, identify, printScore, read, wakes } from '../score.ts';
import { type Kind, readKinds, readTerraformTypes } from '../sources.ts';
import { createApis, createCatalogue, type Method } from './apis.ts';
import { BY_HAND } from './by-hand.ts';
import { entriesOf } from './entries.ts';
import { fillPath, imagine } from './resource.ts';
import { readImportIds, readResources } from './terraform.ts';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { explain: { type: 'string' } } });
const [provider, terraform, discovery, catalogue] = positionals;
if (catalogue === undefined)
  throw new Error('expected two checkouts, a folder of discovery documents and the catalogue');

const [types, importIds, resources] = [readTerraformTypes(provider), readImportIds(provider), readResources(terraform)];
const [methodsOf, auditNameOf] = [createApis(discovery), createCatalogue(catalogue)];

const SEED = { project: 'acme-live', number: '424242424242', word: 'one' };
const STRANGERS = {
  'another name': { ...SEED, word: 'two' },
  'another project': { ...SEED, project: 'acme-test', number: '17' },
};

/** The writes on a resource that matter to a kind, and the deletion of each resource that it lies in. */
function writesOf(kind: Kind, path: string, methods: readonly Method[]): Method[] {
  const isPolicy = /IAM(Member|Binding|Policy|AuditConfig)$/.test(kind.kind);
  const shape = path.replace('locations/global', 'locations/{}');
  const writes = methods.filter((method) => {
    const other = method.path.replace('locations/global', 'locations/{}');
    if (!method.isWrite) return false;
    if (method.verb === 'delete') return `${shape}/`.startsWith(`${other}/`);
    if (/^(create|insert)$/.test(method.verb)) return !isPolicy && [shape, dirname(shape)].includes(other);
    // Cloud SQL issues short-lived certificates at the instance's path.
    if (/Ephemeral$/.test(method.verb)) return false;
    return other === shape && (method.verb === 'setIamPolicy') === isPolicy;
  });
  return uniqBy(writes, ({ id }) => id);
}

function measure(kind: Kind) {
  const name = `${kind.kind}.${kind.group.split('.')[0]}`;
  const source = resources.get(types.get(name)) ?? { urls: [] };
  const api = BY_HAND[name]?.api ?? source.api;
  const imagineWith = (seed) => imagine(kind, source, importIds.get(types.get(name)), methodsOf(api), seed);
  const resource = imagineWith(SEED);
  if (!resource)
    return { name, object: { apiVersion: `${kind.group}/v1`, kind: kind.kind }, calls: [], missed: [], faults: [] };
  const { path, whole, objects } = resource;
  const service = api === 'sqladmin' ? 'cloudsql' : api;
  const calls = writesOf(kind, path, methodsOf(api))
    .map((method) => {
      const audit = auditNameOf(`${service}.googleapis.com`, method);
      const target = method.verb === 'delete' ? whole.split('/', method.path.split('/').length).join('/') : whole;
      return { ...method, ...audit, entries: entriesOf(service, audit.name, target, SEED) };
    })
    .filter(({ entries }) => read(entries[0]).type !== 'ignored');
  if (values.explain && fitsGlob(values.explain, name))
    console.error(
      JSON.stringify({
        name,
        whole,
        objects: objects.map((one) => [one.status, identify(one).keys[0]]),
        calls: calls.map(({ name }) => name),
      }),
    );

  const missed = calls.filter(({ entries }) => !entries.every((entry) => objects.every((one) => wakes(entry, one))));
  const entries = calls.flatMap((call) => call.entries);
  const strangers = Object.entries(STRANGERS).flatMap(([which, seed]) => {
    const stranger = imagineWith(seed);
    const isOther = fillPath(path, seed) !== whole;
    return isOther && entries.some((entry) => wakes(entry, stranger.objects[0])) ? `wakes for ${which}` : [];
  });
  const [own] = identify(objects[0]).keys;
  const isTypable =
    !/^projects\/[^/]+\/./.test(whole) || keysForName(whole).some(({ key }) => key.startsWith(`google:${service}:`));
  const faults = [
    ...strangers,
    ...(isTypable ? [] : [`its relative name gives no key: ${service} ${whole}`]),
    ...(alwaysHasGap(objects[0]) || calls.some(({ isListed }) => isListed) ? [] : ['no write is in the catalogue']),
    ...(alwaysHasGap(objects[0]) || own?.account ? [] : ['it has no project']),
  ];
  return { name, object: objects[0], calls: calls.map(({ id }) => id), missed: missed.map(({ id }) => id), faults };
}

const results = readKinds(provider).map(measure);
for (const { name, faults } of results) for (const fault of faults) console.log(`FAULT ${name}: ${fault}`);
console.log(`${results.flatMap(({ calls }) => calls).length} calls\n`);
printScore(results);
if (results.some(({ faults }) => faults.length > 0)) process.exitCode = 1;
