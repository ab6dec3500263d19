import { Command } from 'commander';
import { expect, it, onTestFinished, vi } from 'vitest';
import { register } from '../../../cli/commands/worker/command.ts';
import { scratchFolder } from '../../support/cli.ts';

const LOCAL = '--endpoint http://127.0.0.1:9';

it.each([
  ['--cluster factory', 'say where the stack is'],
  ['--cluster factory --account 1234 --region eu-west-1', '12 digits'],
  ['--cluster factory --endpoint 127.0.0.1:9', 'expected a URL'],
  [`--cluster other ${LOCAL}`, 'other is not among `workers`'],
  [`--cluster factory ${LOCAL} --health-port 70000`, '--health-port is not valid'],
  [`--cluster factory ${LOCAL} --health-address everywhere`, 'expected an IP address'],
  [`--cluster Factory ${LOCAL}`, 'this is not a pod'],
])('worker %s is refused before anything starts', async (flags, message) => {
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const config = `${scratchFolder({ 'kubenudge.yaml': 'workers: [factory]' })}/kubenudge.yaml`;
  const program = new Command();
  register(program);
  await expect(
    program.parseAsync(['worker', '--config', config, ...flags.split(' ')], { from: 'user' }),
  ).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});
