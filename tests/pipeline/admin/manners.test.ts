import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, it } from 'vitest';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { queueChanged, queueObject } from '../../../cli/local/sample.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { putManualRoutes } from '../../../shared/table/manual.ts';
import { routesFrom } from '../../../shared/table/routes.ts';
import { putClusterSync } from '../../../shared/table/syncs.ts';
import { runCli, startCli } from '../../support/cli.ts';
import { KINDS } from '../../support/kinds.ts';
import { registerWorker } from '../../support/worker.ts';
import { helpPages, runHere, startAdmin } from './support.ts';

describe('the CLI', () => {
  it('has examples and --json for every command, and every command and flag in its reference', async () => {
    const reference = readFileSync(new URL('../../../docs/cli.md', import.meta.url), 'utf8');
    const pages = await helpPages();
    expect(pages.map(([command]) => command)).toContain('routes import');
    for (const [command, help] of pages) {
      expect(help).toContain(`Examples:\n  kubenudge ${command}`);
      expect(reference).toContain(`\`kubenudge ${command}`);
      // The worker has no result, and its log is always JSON.
      if (command !== 'worker') expect(help).toContain('--json');
      for (const [, flag] of help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)) expect(reference, command).toContain(flag);
    }
  });

  it('finds the help of a subcommand', async () => {
    const { code, stdout } = await runHere('help', 'routes', 'add');
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^Usage: kubenudge routes add /)]);
  });

  it('says where a flag goes that came before the command', async () => {
    const { code, stderr } = await runHere('--json', 'status');
    expect([code, stderr]).toEqual([2, expect.stringContaining('Flags go after the command')]);
  });

  it('prints its version, and suggests what a typo meant', async () => {
    expect(await runHere('--version')).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
    for (const [args, meant] of [
      [['explian'], 'explain'],
      [['help', 'explian'], 'explain'],
      [['routes', 'improt'], 'import'],
      [['redrive', '--dry-rn'], '--dry-run'],
    ]) {
      expect(await runHere(...args)).toMatchObject({
        code: 2,
        stdout: '',
        stderr: expect.stringContaining(`Did you mean ${meant}?`),
      });
    }
  });

  it('says in one line that no region is set, or that no local stack answers', { tags: ['real-time'] }, async () => {
    const env = { AWS_REGION: undefined, AWS_DEFAULT_REGION: undefined };
    expect(await runCli(['status'], { env })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^error: no region is set in AWS_REGION.*\n$/),
    });
    const server = createServer();
    const url = await listen(server);
    await shutDown(server);
    const result = await runHere('status', '--endpoint', url);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: no local stack answers.*\n$/) });
    expect(await runHere('status', '--endpoint', url, '--stage', 'prod')).toMatchObject({ code: 2 });
  });

  it('prints JSON that a terminal does not obey, and that reads back the same', async () => {
    const { cli } = await startAdmin();
    const reason = 'a\u001b[2J\u009b2J\u202e\n"$(id)"';
    const { stdout } = await cli('pause', '--reason', reason, '--json');
    expect(stdout).toMatch(/^[ -~\n]+$/);
    expect(JSON.parse(stdout)).toMatchObject({ reason });
  });

  it('is quiet, and has no colour, on a pipe that closes', { tags: ['real-time'] }, async () => {
    const { cluster, table, url } = await startAdmin();
    await cluster('prod');
    const target = { cluster: 'prod', apiVersion: 'v1', kind: 'Thing', plural: 'things', name: 'thing' };
    const routes = Array.from({ length: 400 }, (_, n) => ({
      key: `aws:s3:${'x'.repeat(900)}${n}`,
      target,
      origin: 'manual',
    }));
    await putManualRoutes(table, routes);
    const { child, exited } = startCli(['routes', 'list', '--endpoint', url]);
    child.stdout.once('data', () => child.stdout.destroy());
    const { code, stdout, stderr } = await exited;
    expect([code, stdout.slice(0, 3)]).toEqual([0, 'KEY']);
    expect(stderr).not.toMatch(/error/i);
  });
});

describe('the admin function', () => {
  it('answers a request that it cannot serve with a result, and does not fail', async () => {
    const { invoke } = await startAdmin();
    const { version } = manifest;
    for (const [request, type, message] of [
      [null, 'operation', `but the stack runs ${version}`],
      [
        { version: '9.0.0', operation: 'status', input: {} },
        'operation',
        `kubenudge 9.0.0, but the stack runs ${version}`,
      ],
      [{ version, operation: 'toString', input: {} }, 'operation', 'unknown operation'],
      [{ version, operation: 'routes.list', input: { newFilter: 1 } }, 'input', 'newFilter'],
    ]) {
      expect(await invoke('admin', request)).toEqual({
        v: 1,
        version,
        error: { type, message: expect.stringContaining(message) },
      });
    }
  });

  it.each([{ v: 1 }, { v: 1, revision: 1 }])(
    'refuses a released CLI in the form that it prints: %j',
    async (envelope) => {
      const { invoke, json } = await startAdmin();
      expect(await invoke('admin', { ...envelope, operation: 'pause', input: { scope: {} } })).toMatchObject({
        v: 1,
        error: {
          type: 'operation',
          message: expect.stringContaining(`0.2.0 or earlier, but the stack runs ${manifest.version}\n  install`),
        },
      });
      expect((await json('status')).pauses).toEqual([]);
    },
  );

  it("shows a worker of another version in status and doctor, with the fix, before the worker's next report", async () => {
    const stack = await startAdmin({ settings: { workers: ['edge'] } });
    await registerWorker(stack, 'edge');
    const now = Date.now();
    await putClusterSync(stack.table, {
      cluster: 'edge',
      startedAt: now,
      syncedAt: now,
      failingKinds: 0,
      workerProtocol: 3,
    });
    for (const command of ['status', 'doctor']) {
      const { stdout } = await stack.cli(command);
      expect(stdout).toContain('the worker is of another version');
      expect(stdout).toContain(`kubenudge connect edge --endpoint ${stack.url}\` with version ${manifest.version}`);
    }
  });

  it('finishes long work over many invocations, though each has time for one step only', async () => {
    // The whole of such an invocation is what the function keeps back for winding down.
    const { cluster, cli, json, send, settle, sync, logs, table } = await startAdmin({ timeouts: { admin: 3 } });
    const names = ['a', 'b', 'c'];
    const prod = await cluster('prod', names.map(queueObject));
    for (let n = 0; n < 20; n++) await prod.install({ ...KINDS.queue, kind: `Extra${n}`, plural: `extra${n}s` });
    await sync('prod');
    await cli('pause');
    await send(...names.map((name) => queueChanged(name)));
    await settle();

    expect(await json('routes', 'list')).toHaveLength(3);
    expect(await json('resume', '--discard')).toMatchObject({ lifted: true, discarded: 3, released: 0 });
    expect(await cli('clusters', 'remove', 'prod', '--yes')).toMatchObject({ code: 0 });
    expect(await routesFrom(table, 'aws:sqs:c')).toEqual([]);
    for (const operation of ['resume', 'clusters.remove'])
      expect(logs.filter(({ fields }) => fields.operation === operation).length, operation).toBeGreaterThan(1);
  });

  it('logs who asked for each change', async () => {
    const { cli, logs } = await startAdmin();
    await cli('status');
    await cli('pause');
    expect(logs.map(({ fields }) => fields)).toEqual([
      { operation: 'pause', caller: expect.not.stringMatching(/^unknown$/) },
    ]);
  });
});
