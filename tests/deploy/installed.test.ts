import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { scratchFolder } from '../support/cli.ts';
import { startMoto } from '../support/moto.ts';
import { mountedFiles } from '../support/pod.ts';
import { HUB } from '../unit/infra/settings.ts';
import { followReadme } from './support/first-poll.ts';
import { buildRuntime } from './support/lambda.ts';
import { NO_CREDENTIALS, TEMPLATE, templateIn, withoutBuildTime } from './support/packaged.ts';
import { node24, run, succeed } from './support/programs.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const QUIETLY = ['--no-audit', '--no-fund', '--prefer-offline'];

const scratch = mkdtempSync(join(tmpdir(), 'kubenudge-installed-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function fromTarball() {
  await succeed('npm', ['pack', '--pack-destination', scratch], { cwd: CHECKOUT });
  return join(scratch, String(readdirSync(scratch).find((file) => file.endsWith('.tgz'))));
}

/** A repository of the checkout's files as they are now, committed or not. */
async function fromGit() {
  const cwd = join(scratch, 'repository');
  const listed = await succeed('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: CHECKOUT,
  });
  for (const file of listed.split('\0').filter((name) => name !== '' && existsSync(join(CHECKOUT, name))))
    cpSync(join(CHECKOUT, file), join(cwd, file));
  await succeed('git', ['init'], { cwd });
  await succeed('git', ['add', '.'], { cwd });
  await succeed('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Test'], { cwd });
  return `git+${pathToFileURL(cwd)}`;
}

const NODES = [
  { node: 'the Node that runs the tests', path: () => process.execPath },
  { node: 'Node 24', path: node24 },
];

/** Both give the same bundles, so each is run on one Node. The folders have spaces in their names, as users' have. */
const INSTALLATIONS = [
  { source: 'a tarball', fetch: fromTarball, runOn: NODES[0] },
  { source: 'a git URL', fetch: fromGit, runOn: NODES[1] },
].map((installation) => ({ ...installation, cwd: join(scratch, `from ${installation.source}`) }));

async function install({ cwd, fetch }) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
  writeFileSync(join(cwd, 'kubenudge.yaml'), 'stack:\n  logRetentionDays: 7\n');
  await succeed('npm', ['install', ...QUIETLY, await fetch()], { cwd });
}

beforeAll(() => Promise.all(INSTALLATIONS.map(install)));

describe.each(INSTALLATIONS)('installed from $source', ({ cwd, runOn }) => {
  const bin = join(cwd, 'node_modules', '.bin', 'kubenudge');
  const serverless = join(cwd, 'node_modules', '.bin', 'serverless');
  const on = (node: string, env = {}) => ({ cwd, env: { ...env, PATH: dirname(node) + delimiter + process.env.PATH } });

  it(`plays the demo on ${runOn.node}`, async () => {
    const played = await run(bin, ['demo'], on(runOn.path()));
    expect(played).toMatchObject({ code: 0, stdout: expect.stringContaining('merged') });
  });

  it.each([
    ['guard', ({ kind, spec }) => kind === 'CronJob' && spec.jobTemplate.spec.template.spec],
    ['worker', ({ kind, spec }) => kind === 'Deployment' && spec.template.spec],
  ])('prints the manifests of the %s, with a program that starts', async (_, podOf) => {
    const config = join(scratchFolder({ 'kubenudge.yaml': 'workers: [edge]' }), 'kubenudge.yaml');
    const stack = ['--account', HUB.account, '--region', HUB.region, '--config', config];
    const flags = ['--worker', 'edge', ...stack, '--group', 'sqs.aws.upbound.io', '--manage-polls', '--json'];
    const { items } = JSON.parse(await succeed(bin, ['clusters', 'manifests', ...flags], on(process.execPath)));
    const pod = items.map(podOf).find(Boolean);
    const find = (name) => items.find(({ kind, metadata }) => kind === 'ConfigMap' && metadata.name === name);
    const root = scratchFolder(await mountedFiles(pod, find));
    const [{ command, workingDir }] = pod.containers;
    const started = await run(node24(), command.slice(1), {
      cwd: root + workingDir,
      env: { KUBERNETES_SERVICE_HOST: '' },
    });
    expect(started).toMatchObject({ code: 1, stderr: expect.stringContaining('this is not a pod') });
  });

  it('has the pinned AWS SDK, and no other copy of it', () => {
    const { packages } = JSON.parse(readFileSync(join(cwd, 'package-lock.json'), 'utf8'));
    const installed = Object.entries(packages)
      .filter(([path]) => /node_modules\/(osls|dynalite|@(aws|aws-\w+|smithy)\/[^/]+)$/.test(path))
      .map(([path, { version }]) => [path.slice('node_modules/'.length), version]);
    expect(Object.fromEntries(installed)).toEqual(manifest.dependencies);
  });

  it(`packages the user's settings, and \`serverless package\` gives the same template, on ${runOn.node}`, async () => {
    const offline = on(runOn.path(), NO_CREDENTIALS);
    await succeed(bin, ['init', '--serverless'], offline);
    await succeed(bin, ['package'], offline);
    expect(templateIn(cwd).Resources.RouteLogGroup.Properties.RetentionInDays).toBe(7);
    await succeed(serverless, ['package'], offline);
    const template = (file) => withoutBuildTime(readFileSync(join(cwd, file), 'utf8'));
    expect(template(join('.serverless', basename(TEMPLATE)))).toBe(template(TEMPLATE));
  });

  it('has every command, and the files that they print', async () => {
    const help = await succeed(bin, ['--help'], on(process.execPath));
    for (const command of readdirSync(join(CHECKOUT, 'cli', 'commands')))
      expect(help).toContain(`  ${command.replace('.ts', '')} `);
    const module = await succeed(
      bin,
      ['subscriptions', 'template', '--format', 'terraform', '--trail'],
      on(process.execPath),
    );
    expect(module).toContain('resource "aws_cloudtrail"');
  });

  it(`deploys on ${runOn.node}, and \`serverless deploy\` then refuses to drop the settings`, async () => {
    const moto = await startMoto();
    onTestFinished(moto.stop);
    const said = await succeed(bin, ['deploy', '--stage', 'mine', '--region', HUB.region], on(runOn.path(), moto.env));
    expect(said).toBe(`deployed kubenudge-mine to ${HUB.region}\n`);
    const { Stacks } = await new CloudFormationClient(moto.aws).send(
      new DescribeStacksCommand({ StackName: 'kubenudge-mine' }),
    );
    expect(Stacks).toMatchObject([{ StackStatus: 'UPDATE_COMPLETE' }]);

    rmSync(join(cwd, 'kubenudge.yaml'));
    expect(await run(serverless, ['deploy', '--stage', 'mine'], on(runOn.path(), moto.env))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('- stack.logRetentionDays: 7'),
    });
  });
});

it('from an installed package, deploy, connect and status lead to a long poll, and `serverless remove` takes it back', async () => {
  await buildRuntime();
  const [{ cwd }] = INSTALLATIONS;
  const npx = (program) => (args, options) => run(join(cwd, 'node_modules', '.bin', program), args, options);
  await followReadme({ cwd, cli: npx('kubenudge'), remove: (options) => npx('serverless')(['remove'], options) });
}, 900_000);
