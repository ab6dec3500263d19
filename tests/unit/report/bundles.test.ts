import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { BUNDLE_OPTIONS, functionOptions } from '../../../cli/stack/bundle.ts';
import { FUNCTIONS } from '../../../infra/deployment.ts';

const CHART_LIBRARIES = ['@observablehq/plot', 'linkedom'];

/** Those of the libraries that are loaded together with an entry, and not by a later `import()`. */
async function loadedWith(entry) {
  const options = { ...BUNDLE_OPTIONS, ...entry, packages: 'external', metafile: true, write: false };
  const { inputs, outputs } = (await build(options)).metafile;
  const loaded = new Set(Object.values(outputs).map(({ entryPoint }) => entryPoint));
  for (const file of loaded)
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') loaded.add(path);
  return CHART_LIBRARIES.filter((name) => loaded.has(name));
}

test('only the page loads the chart libraries, and no function or command does at its start', async () => {
  expect(await loadedWith({ entryPoints: ['cli/commands/report/page/page.ts'] })).toEqual(CHART_LIBRARIES);
  for (const command of ['report', 'demo'])
    expect(await loadedWith({ entryPoints: [`cli/commands/${command}/command.ts`] })).toEqual([]);
  for (const name of FUNCTIONS) expect(await loadedWith({ stdin: functionOptions(name).stdin })).toEqual([]);
});
