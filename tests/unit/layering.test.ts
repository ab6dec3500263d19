import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { functionOptions } from '../../cli/stack/bundle.ts';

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

function importsIn(folder: string) {
  const files = readdirSync(join(ROOT, folder), { recursive: true }).filter((file) => file.endsWith('.ts'));
  return files.flatMap((name) => {
    const from = join(folder, name);
    const paths = readFileSync(join(ROOT, from), 'utf8').matchAll(/(?:from|import)\s*\(?'(\.[^']+)'/g);
    return [...paths].map(([, path]) => ({ from, to: relative(ROOT, join(ROOT, dirname(from), path)) }));
  });
}

test.each(Object.keys(MAY_IMPORT))('nothing in %s imports against the layering', (folder) => {
  const imports = importsIn(folder);
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ from, to }) => !allowed(from, to))).toEqual([]);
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
    entryPoints: ['cli/commands/worker.ts'],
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
