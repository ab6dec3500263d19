/**
 * Checks the known gaps and the list of reviewed kinds against the controllers' CRDs, and counts the kinds that can be
 * covered. tests/kinds/README.md has the method. Usage: tsx tests/kinds/gaps.ts [--accept] CHECKOUT...
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { once } from 'es-toolkit';
import { parse } from 'yaml';
import { PARTS } from '../../shared/clouds/gap.ts';
import { groupBy } from '../../shared/collections.ts';
import { isReviewed, listedGroupOf } from '../../shared/coverage/reviewed.ts';
import { KNOWN_GAPS } from '../../shared/matching/gaps.ts';
import { fitsKind, groupOf, kindId } from '../../shared/model/target.ts';
import { crdFolderOf } from './sources.ts';

const REVIEWED_FILE = new URL('../../shared/coverage/reviewed-kinds.json', import.meta.url);

/** Parsing every CRD would take minutes, so only those are parsed whose fields a gap names. */
function readCrd(file: string) {
  const text = readFileSync(file, 'utf8');
  const [group, kind] = [/^ {2}group: (.+)$/m, /^ {4}kind: (.+)$/m].map((line) => line.exec(text)?.[1]);
  if (!/^ {4}- managed$/m.test(text) && !group?.endsWith('.services.k8s.aws')) return [];
  const schemas = once(() =>
    parse(readFileSync(file, 'utf8'), { uniqueKeys: false }).spec.versions.map(({ schema }) => schema.openAPIV3Schema),
  );
  return { apiVersion: `${group}/v1`, kind, schemas };
}

const declares = (schema, path: string): boolean =>
  path.split('.').reduce((at, step) => (at?.items ?? at)?.properties?.[step], schema) !== undefined;

const hasField = ({ schemas }, field: string): boolean =>
  schemas().some((schema) => PARTS.some((part) => declares(schema, `${part}.${field}`)));

const isNamespacedCopy = (crd) => listedGroupOf(crd) !== groupOf(crd);

const { values, positionals } = parseArgs({ allowPositionals: true, options: { accept: { type: 'boolean' } } });
if (positionals.length === 0) throw new Error('expected the checkout of every controller');
const crds = positionals
  .map(crdFolderOf)
  .flatMap((folder) => readdirSync(folder).flatMap((file) => readCrd(join(folder, file))));

const selections = Object.entries(KNOWN_GAPS).flatMap(([name, { objects }]) =>
  objects.map((selection) => ({ name, ...selection, fitting: crds.filter((crd) => fitsKind(selection.kinds, crd)) })),
);

function faultsOf({ name, kinds, conditions, fitting }): string[] {
  const unknown = kinds.filter((pattern) => !fitting.some((crd) => fitsKind([pattern], crd)));
  // A namespaced kind has only the newest version's fields, so a field need only be in one of the two CRDs.
  const lacking = [...groupBy(fitting, (crd) => `${crd.kind}.${listedGroupOf(crd)}`)].flatMap(([id, copies]) =>
    conditions
      .filter(({ field }) => !copies.some((crd) => hasField(crd, field)))
      .map(({ field }) => `${id} has no field ${field}`),
  );
  return [...unknown.map((pattern) => `no kind fits ${pattern}`), ...lacking].map((fault) => `${name}: ${fault}`);
}

function printCounts(): void {
  const kinds = crds.filter((crd) => !isNamespacedCopy(crd));
  const byController = groupBy(kinds, (crd) => groupOf(crd).split('.').slice(-3).join('.'));
  for (const [groups, all] of byController) {
    // A gap that any object can have, such as a project given by its number, says nothing of a kind.
    const ofSome = selections.filter(({ fitting }) => !all.every((crd) => fitting.includes(crd)));
    const gapsOf = (crd) => ofSome.filter(({ fitting }) => fitting.includes(crd));
    const always = all.filter((crd) => gapsOf(crd).some(({ conditions }) => conditions.length === 0)).length;
    const never = all.filter((crd) => gapsOf(crd).length === 0).length;
    const sometimes = all.length - always - never;
    console.log(`${groups}: ${all.length} kinds; a gap in ${always}, by the object in ${sometimes}, none in ${never}`);
  }
}

function acceptAll(): void {
  const groups = [...groupBy(crds, listedGroupOf)].map(([group, members]) => [
    group,
    [...new Set(members.map(({ kind }) => kind))].sort().join(' '),
  ]);
  writeFileSync(REVIEWED_FILE, `${JSON.stringify(Object.fromEntries(groups.sort()), null, 2)}\n`);
}

/** The kinds that are to be gone through before `--accept` lists them, and the listed ones that no CRD declares. */
function faultsOfList(): string[] {
  const declared = new Set(crds.map((crd) => `${crd.kind}.${listedGroupOf(crd)}`));
  const listed = Object.entries<string>(JSON.parse(readFileSync(REVIEWED_FILE, 'utf8'))).flatMap(([group, kinds]) =>
    kinds.split(' ').map((kind) => `${kind}.${group}`),
  );
  return [
    ...crds.filter((crd) => !isReviewed(crd, [])).map((crd) => `not reviewed: ${kindId(crd)}`),
    ...listed.filter((id) => !declared.has(id)).map((id) => `reviewed, but in no CRD: ${id}`),
  ];
}

if (values.accept) acceptAll();
const faults = [...selections.flatMap(faultsOf), ...(values.accept ? [] : faultsOfList())];
for (const fault of faults) console.log(fault);
printCounts();
if (faults.length > 0) process.exitCode = 1;
