/** Builds what an installed package runs: the CLI, its plugin and the functions, with their dependencies. npm's `prepare`. */
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { FUNCTIONS } from '../../infra/deployment.ts';
import { buildBundle, buildCli } from './bundle.ts';
import { POD_PROGRAMS, packageFile, prebuilt } from './files.ts';

for (const folder of ['dist/cli', 'dist/functions']) {
  await rm(packageFile(folder), { recursive: true, force: true });
  await mkdir(packageFile(folder), { recursive: true });
}

await Promise.all([
  ...([...FUNCTIONS, 'preflight', ...POD_PROGRAMS] as const).map(async (name) =>
    writeFile(prebuilt(name), await buildBundle(name)),
  ),
  buildCli('dist/cli'),
]);
