/** Runs the CLI with a small heap, as in a container, where running out of memory aborts the process. */
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { VERSION } from '../../../shared/admin/protocol.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';

/** A quarter of 50,000 routes in a quarter of 256 MB. That is harder, since the program itself needs no less. */
const SCALE = process.env.KUBENUDGE_FULL_SCALE ? 1 : 1 / 4;
const ROUTES = 50_000 * SCALE;
const env = { NODE_OPTIONS: `--max-old-space-size=${256 * SCALE}` };

const run = (command, file = '') =>
  runCli(command.split(' '), { env, cwd: scratchFolder({ file, 'none.yaml': '', 'none.json': '[]' }) });

it.each([
  ['settings', 'subscriptions list --config file'],
  ['routes', 'routes import file'],
  ['clusters', 'clusters import file'],
  ['a kubeconfig', 'coverage --kubeconfig file'],
  ['objects', 'match --objects file none.json'],
])('refuses endless brackets in place of %s', async (_, command) => {
  const { code, stderr } = await run(command, '['.repeat(300_000));
  expect([code, stderr]).toEqual([2, expect.stringContaining(`nested deeper than ${LIMITS.documentDepth} levels`)]);
});

it('does not build the values of JSON that is nested millions deep', async () => {
  const nested = '['.repeat(2_000_000) + ']'.repeat(2_000_000);
  expect(await run('match --objects file none.json', nested)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nested deeper'),
  });
  const envelope = JSON.stringify({ data: gzipSync(nested).toString('base64') });
  const { code, stdout } = await run('match --objects none.yaml file', envelope);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^invalid/)]);
});

it.each([
  ['routes', 'routes import file', 'version: 1\nroutes'],
  ['clusters', 'clusters import file', 'version: 1\nclusters'],
  ['a kubeconfig', 'coverage --kubeconfig file', 'users'],
])('names the first of countless problems in %s', async (_, command, start) => {
  const { code, stderr } = await run(command, `${start}: [${'0,'.repeat(500_000 * SCALE)}]`);
  expect([code, stderr]).toEqual([2, expect.stringContaining('s[0]: ')]);
  expect(stderr.split('\n').length).toBeLessThan(LIMITS.problemsListed + 5);
});

it('refuses settings with more problems than can be gathered', async () => {
  const { code, stderr } = await run('subscriptions list --config file', `kinds: [${'0,'.repeat(500_000 * SCALE)}]`);
  expect([code, stderr]).toEqual([2, expect.stringContaining('too many problems')]);
});

const entries = Array.from({ length: ROUTES }, (_, index) => ({
  resource: `aws:sqs:orders-${String(index).padStart(5, '0')}`,
  account: '012345678901',
  region: 'eu-west-1',
  cluster: 'prod',
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  plural: 'kustomizations',
  namespace: 'flux-system',
  name: `apps-${String(index).padStart(5, '0')}`,
  addedBy: 'arn:aws:sts::012345678901:assumed-role/Admin/someone',
  addedAt: '2031-04-05T06:07:08.000Z',
}));

function routeOf({ resource: key, account, region, addedBy, addedAt, ...target }) {
  return { key, account, region, target, origin: 'manual', addedBy, addedAt };
}

/** Only the CLI's memory is in question, so the admin function is one that keeps its routes in a list. */
async function adminWith(stored) {
  const operations = {
    'routes.resolve': (input) => ({ entries: input.entries.map((entry) => ({ routes: [routeOf(entry)] })) }),
    'routes.write': ({ put }) => ({ written: stored.push(...put) }),
    'routes.list'({ cursor }) {
      const start = Number(cursor?.after ?? 0);
      const end = start + LIMITS.adminPageItems;
      const next = end < stored.length ? { cluster: 'prod', section: 'all', after: String(end) } : undefined;
      return { routes: stored.slice(start, end), cursor: next };
    },
  };
  const server = createServer(async (request, response) => {
    const { operation, input } = await json(request);
    response.end(JSON.stringify({ version: VERSION, output: operations[operation](input) }));
  });
  onTestFinished(() => shutDown(server));
  return `--endpoint ${await listen(server)}`;
}

const flow = (entry) => `{${Object.entries(entry).map(([field, value]) => `${field}: ${value}`)}}`;

it('imports a great many routes in flow style, and exports them as YAML and JSON that it reads back', {
  tags: ['scale'],
}, async () => {
  const stored = [];
  const endpoint = await adminWith(stored);
  const imported = await run(`routes import file ${endpoint}`, `{version: 1, routes: [${entries.map(flow)}]}`);
  expect(imported.code).toBe(0);
  expect(isDeepStrictEqual(stored, entries.map(routeOf))).toBe(true);

  for (const flags of [endpoint, `${endpoint} --json`]) {
    const exported = await run(`routes export ${flags}`);
    const again = await run(`routes import file --prune ${flags}`, exported.stdout);
    expect([exported.code, again.code]).toEqual([0, 0]);
    expect(again.stdout.slice(0, 200)).toMatch(new RegExp(`${ROUTES} unchanged|"unchanged": ${ROUTES}`));
  }
});
