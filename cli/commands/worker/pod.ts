/**
 * The program of the worker's Deployment. It is `kubenudge worker` without the rest of the CLI, so that its bundle fits
 * into a few ConfigMaps.
 */
import { parseArgs } from 'node:util';
import { runInPod } from '../../pod.ts';
import { serve } from './serve.ts';

const text = { type: 'string' } as const;

runInPod(async (config, access) => {
  const options = { cluster: text, account: text, region: text, stage: text };
  const { values } = parseArgs({ options: { ...options, 'health-address': text, 'health-port': text } });
  const health = { healthAddress: values['health-address'], healthPort: values['health-port'] };
  await serve({ ...values, ...health }, config, () => access);
});
