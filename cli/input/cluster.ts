/** Commands that work without a stack have to be told the cluster's name, if the settings differ by cluster. */
import { Option } from 'commander';
import { uniq } from 'es-toolkit';
import { someOf } from '../../shared/abridge.ts';
import type { Config } from '../../shared/config/schema.ts';
import { parseInput } from '../../shared/errors.ts';
import { clusterName } from '../../shared/fields.ts';
import { warn } from '../output.ts';

export const clusterOption = (): Option =>
  new Option(
    '--cluster <name>',
    'the cluster that the objects are in, for keys of providerConfigs that name one',
  ).argParser((name) => parseInput(clusterName, name, '--cluster'));

export function warnIfClusterIsNeeded({ providerConfigs }: Config, cluster: string | undefined): void {
  const named = uniq(Object.keys(providerConfigs).flatMap((key) => key.split(':').slice(0, -1)));
  if (cluster === undefined && named.length > 0)
    warn(
      `the keys of providerConfigs for ${someOf(named, 20)} are left out; give --cluster if these objects are there`,
    );
}
