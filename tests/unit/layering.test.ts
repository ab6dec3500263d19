import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { functionOptions } from '../../cli/stack/bundle.ts';
import { CLOUDS } from '../../shared/clouds/index.ts';
import { HOME_CLOUD } from '../../shared/model/key.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** What each part may import besides itself. Each function is a part of its own. */
const MAY_IMPORT = {
  shared: [],
  functions: ['shared'],
  infra: ['shared'],
  worker: ['shared'],
  cli: ['shared', 'infra', 'worker'],
};

const partOf = (file: string) => file.split('/', file.startsWith('functions/') ? 2 : 1).join('/');

function allowed(from: string, to: string): boolean {
  if (partOf(from) === partOf(to) || to.endsWith('.json')) return true;
  // The local stack runs the deployed handlers, and nothing else of a function.
  if (from.startsWith('cli/local/') && /^functions\/\w+\/handler\.ts$/.test(to)) return true;
  // `reader` is the code of `admin` with fewer rights.
  if (from === 'functions/reader/handler.ts' && partOf(to) === 'functions/admin') return true;
  // `doctor` compares what is deployed with what infra/ says should be.
  if (from.startsWith('functions/admin/doctor/') && partOf(to) === 'infra') return true;
  return MAY_IMPORT[from.split('/')[0]].includes(partOf(to));
}

const filesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(folder, file));

function importsIn(folder: string) {
  return filesIn(folder).flatMap((from) => {
    const paths = readFileSync(join(ROOT, from), 'utf8').matchAll(/(?:from|import)\s*\(?'(\.[^']+)'/g);
    return [...paths].map(([, path]) => ({ from, to: relative(ROOT, join(ROOT, dirname(from), path)) }));
  });
}

test.each(Object.keys(MAY_IMPORT))('nothing in %s imports against the layering', (folder) => {
  const imports = importsIn(folder);
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ from, to }) => !allowed(from, to))).toEqual([]);
});

const CLOUD_FOLDER = /^(?:shared\/clouds|infra\/clouds)\/(\w+)\//;

/** The lists that have a line for each cloud. CONTRIBUTING.md names them all. */
const CLOUD_LISTS = [
  'shared/config/clouds.ts',
  'shared/clouds/index.ts',
  'shared/clouds/gaps.ts',
  'shared/clouds/connect-history.ts',
  'infra/clouds/index.ts',
];

const isOfCloud = (file: string, cloud: string) =>
  CLOUD_FOLDER.exec(file)?.[1] === cloud || partOf(file) === `functions/${cloud}`;

test("only a cloud's own folders and the lists import it", () => {
  const imports = Object.keys(MAY_IMPORT)
    .flatMap(importsIn)
    .filter(({ to }) => CLOUD_FOLDER.test(to));
  const strays = imports
    .filter(({ from, to }) => !isOfCloud(from, CLOUD_FOLDER.exec(to)[1]) && !CLOUD_LISTS.includes(from))
    // The hub is one of AWS's members itself, so its stack, `doctor` and the CLI need the members' rules.
    .filter(({ from, to }) => !(to.startsWith(`infra/clouds/${HOME_CLOUD}/`) && !CLOUD_FOLDER.test(from)));
  expect(imports.length).toBeGreaterThan(0);
  expect(strays).toEqual([]);
  const contributing = readFileSync(join(ROOT, 'CONTRIBUTING.md'), 'utf8');
  expect(CLOUD_LISTS.filter((list) => !contributing.includes(list))).toEqual([]);
});

test.each(CLOUDS.filter(({ name }) => name !== HOME_CLOUD))('no other code asks whether a cloud is $name', (cloud) => {
  const words = [cloud.name, cloud.feeds.label].join('|');
  const mention = new RegExp(`'(${words})[':]|config\\.${cloud.name}\\b`);
  const mentioning = Object.keys(MAY_IMPORT)
    .flatMap(filesIn)
    .filter((file) => !isOfCloud(file, cloud.name) && mention.test(readFileSync(join(ROOT, file), 'utf8')))
    // Another cloud may have a location of that name, and the local stack lists the handlers that it runs.
    .filter((file) => !CLOUD_FOLDER.test(file) && file !== 'cli/local/stack.ts');
  expect(mentioning).toEqual([]);
});

/**
 * `shared/table` for all that is below it, and the file itself where it lies directly in `shared` or `cli`. A cloud's
 * settings are part of the schema that the rest of the cloud reads.
 */
const folderOf = (file: string) =>
  /^shared\/clouds\/(\w+\/)?settings\.ts$/.test(file) ? 'shared/config' : file.split('/', 2).join('/');

test('no folders import each other in a circle', () => {
  const edges = Object.keys(MAY_IMPORT)
    .flatMap(importsIn)
    .map(({ from, to }) => ({ from: folderOf(from), to: folderOf(to) }))
    .filter(({ from, to }) => from !== to);
  // An import of something that imports nothing, or by something that nothing imports, is in no circle.
  const circular = (some) => {
    const rest = some.filter(
      ({ from, to }) => some.some((next) => next.from === to) && some.some((last) => last.to === from),
    );
    return rest.length === some.length ? rest : circular(rest);
  };
  expect([...new Set(circular(edges).map(({ from, to }) => `${from} > ${to}`))]).toEqual([]);
});

test('shared/model imports no other folder', () => {
  expect(importsIn('shared/model').filter(({ to }) => !/^shared\/(model\/|[^/]+$)/.test(to))).toEqual([]);
});

test("the worker's command loads nothing of the local stack", async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['cli/commands/worker/command.ts'],
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    metafile: true,
    write: false,
  });
  const files = Object.keys(metafile.inputs);
  expect(files).toContain('worker/worker.ts');
  expect(files.filter((file) => /^(cli\/local|functions)\//.test(file))).toEqual([]);
});

test('route loads no Kubernetes client, no AWS client that could describe a resource, and no data of cover', async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    stdin: functionOptions('route').stdin,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    metafile: true,
    write: false,
  });
  const packages = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  const clients = new Set(packages.filter((name) => /client|^node:https/.test(name)));
  expect(clients).toEqual(new Set(['@aws-sdk/client-dynamodb', '@aws-sdk/client-sqs']));
  expect(Object.keys(metafile.inputs).filter((file) => /^shared\/clouds\/.*gaps|reviewed-kinds/.test(file))).toEqual(
    [],
  );
});
