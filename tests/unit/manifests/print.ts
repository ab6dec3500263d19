import { Command } from 'commander';
import { vi } from 'vitest';
import { registerManifests } from '../../../cli/commands/clusters/manifests.ts';
import { scratchFolder } from '../../support/cli.ts';

/** What `clusters manifests` prints, with `settings` as its kubenudge.yaml. */
export async function printManifests(args: readonly string[], settings = 'workers: [factory]') {
  const config = `${scratchFolder({ 'kubenudge.yaml': settings })}/kubenudge.yaml`;
  const clusters = new Command().exitOverride().configureOutput({ writeErr() {} });
  registerManifests(clusters);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await clusters.parseAsync(['manifests', '--config', config, ...args], { from: 'user' });
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}
