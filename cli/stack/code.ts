import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { type BundleName, packageFile, prebuilt } from './files.ts';

/** A checkout bundles what its sources say now. An installed package has bundles in place of sources. */
export async function codeOf(name: BundleName): Promise<Uint8Array> {
  if (!existsSync(packageFile('functions'))) return readFile(prebuilt(name));
  const { buildBundle } = await import('./bundle.ts');
  return buildBundle(name);
}
