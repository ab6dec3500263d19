/** What the guard's program and the worker's have in common, when they run from ConfigMaps. */
import { readFile } from 'node:fs/promises';
import { type Config, configSchema } from '../shared/config/schema.ts';
import { messageOf, parseInput } from '../shared/errors.ts';
import { inClusterAccess } from '../shared/kubernetes/pod.ts';
import type { ClusterAccess } from '../shared/model/connection.ts';
import { SETTINGS_FILE } from '../shared/runtime/stack.ts';

/** Gives `main` the settings in the working directory, and the pod's way to its API server. */
export function runInPod(main: (config: Config, access: ClusterAccess) => Promise<void>): void {
  async function run(): Promise<void> {
    const config = parseInput(configSchema, JSON.parse(await readFile(SETTINGS_FILE, 'utf8')), SETTINGS_FILE);
    // Tests have no kubelet, so they set this variable to a folder that holds the service account's files.
    await main(config, inClusterAccess(process.env.KUBENUDGE_POD_ROOT));
  }
  run().catch((error: unknown) => {
    process.stderr.write(`error: ${messageOf(error)}\n`);
    process.exitCode = 1;
  });
}
