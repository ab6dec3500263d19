/** A stack's life on moto, from each release on. Each test starts from the stack that the one before it left. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { RELEASES } from '../released/release.ts';
import { runCli } from '../support/cli.ts';
import { startMoto } from '../support/moto.ts';
import { toolPath } from '../support/tools.ts';
import { HUB } from '../unit/infra/settings.ts';
import { folderWith, NO_CREDENTIALS, packaged, TEMPLATE, withoutBuildTime } from './support/packaged.ts';
import { run, succeed } from './support/programs.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const bin = (name) => join(ROOT, 'node_modules', '.bin', name);

const StackName = 'kubenudge-prod';
const SETTINGS = {
  workers: ['aks'],
  azure: { secretId: 'kubenudge/azure' },
  subscriptions: { organization: 'o-a1b2c3d4e5' },
  exclude: { namespaces: ['sandbox-*'] },
};
const ITEM = { pk: { S: 'control' }, sk: { S: 'kept' } };

/** What an upgrade from each release replaces. None of it stores anything. */
const BUS_RULES = ['Calls1', 'Calls2', 'Calls3', 'Heartbeat', 'Notices1'].map((id) => [
  `Forwarded${id}Rule`,
  'AWS::Events::Rule',
]);
const REPLACED = { '0.1.0': BUS_RULES, '0.2.0': [['CanarySchedule', 'AWS::Scheduler::Schedule'], ...BUS_RULES] };

const scratch = mkdtempSync(join(tmpdir(), 'kubenudge-upgrade-'));
const settingsFile = join(scratch, 'kubenudge.yaml');
const WITH_SETTINGS = ['--param', `settings=${settingsFile}`];
let moto;
let before;

const serverless = (args, cwd = ROOT, env = {}) =>
  run(bin('serverless'), [...args, '--stage', 'prod', '--region', HUB.region], { cwd, env: { ...moto?.env, ...env } });
const kubenudge = (args, cwd) => runCli(args, { cwd, env: moto.env });

const deployedTemplate = async () =>
  JSON.parse((await new CloudFormation(moto.aws).getTemplate({ StackName })).TemplateBody);

async function storage() {
  const { TableNames: tables } = await new DynamoDB(moto.aws).listTables({});
  const { QueueUrls: queues } = await new SQS(moto.aws).listQueues({});
  return { tables, queues };
}

/** moto hands the other queues' messages to functions that it does not run. */
const keptQueues = () => before.queues.filter((url) => /-(w-aks|nudges-dead)$/.test(url));

async function checkOut(commit) {
  const found = await run('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT });
  if (found.code !== 0)
    throw new Error(
      `this test deploys the released commit ${commit}, which a shallow clone lacks: git fetch --unshallow`,
    );
  const [folder, archive] = [join(scratch, commit), join(scratch, `${commit}.tar`)];
  await succeed('git', ['archive', '--output', archive, commit], { cwd: ROOT });
  mkdirSync(folder);
  await succeed('tar', ['-xf', archive, '-C', folder]);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

/** Deploys a release to a new moto, and puts something into its table and its queues. */
async function deployRelease(commit) {
  const cwd = await checkOut(commit);
  await moto?.stop();
  moto = await startMoto();
  await succeed(bin('tsx'), ['cli/main.ts', 'deploy', '--config', settingsFile], { cwd, env: moto.env });
  before = await storage();
  await new DynamoDB(moto.aws).putItem({ TableName: before.tables[0], Item: ITEM });
  for (const QueueUrl of keptQueues()) await new SQS(moto.aws).sendMessage({ QueueUrl, MessageBody: 'kept' });
}

/** Runs `serverless` on a pseudo-terminal, and types `answer` when it is asked. */
async function answering(answer, args, cwd = ROOT) {
  const onTerminal = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const env = { ...process.env, ...moto.env, CI: undefined };
  const child = spawn(toolPath('python3'), ['-c', onTerminal, bin('serverless'), ...args], { cwd, env });
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    const asked = screen.includes('[y/N]');
    screen += text;
    if (!asked && screen.includes('[y/N]')) child.stdin.write(answer);
  });
  const [code] = await once(child, 'close');
  return { code, screen };
}

async function expectUnchangedBy(attempt) {
  const template = await deployedTemplate();
  const result = await attempt();
  expect(await deployedTemplate()).toEqual(template);
  return result;
}

beforeAll(() => writeFileSync(settingsFile, stringify(SETTINGS)));

afterAll(async () => {
  await moto?.stop();
  rmSync(scratch, { recursive: true, force: true });
});

it('gives the same template by `serverless package` at the root as by `kubenudge package`', async () => {
  const output = join(scratch, 'package');
  const result = await serverless(['package', ...WITH_SETTINGS, '--package', output], ROOT, NO_CREDENTIALS);
  expect(result).toMatchObject({ code: 0 });
  const { folder } = await packaged(SETTINGS);
  const template = (file) => withoutBuildTime(readFileSync(file, 'utf8'));
  expect(template(join(output, 'cloudformation-template-update-stack.json'))).toBe(template(join(folder, TEMPLATE)));
  expect(readFileSync(join(output, 'route.zip')).equals(readFileSync(join(folder, 'dist/stack/route.zip')))).toBe(true);
});

describe.each(RELEASES)('a stack of version $version', ({ version: released, commit }) => {
  beforeAll(() => deployRelease(commit));

  it('is not stripped from a fresh clone, and its settings are named all the same', async () => {
    const { code, stdout, stderr } = await expectUnchangedBy(() => serverless(['deploy']));
    expect(code).toBe(1);
    expect(stdout).toContain('nothing was deployed');
    for (const line of ['- workers: "aks"', '- exclude.namespaces: "sandbox-*"', '- BusPolicy', '- InboxQueueaks '])
      expect(stderr).toContain(line);
  });

  it('would lose only rules and schedules by an upgrade with its settings, as a dry run shows', async () => {
    const args = ['deploy', '--dry-run', '--json', '--config', settingsFile];
    const { code, stdout } = await expectUnchangedBy(() => kubenudge(args, folderWith()));
    const plan = JSON.parse(stdout);
    expect(code).toBe(0);
    expect(plan).toMatchObject({
      account: HUB.account,
      version: { from: released, to: manifest.version },
      settings: [],
    });
    const removed = plan.resources.filter(({ change }) => change === 'remove');
    expect(removed.map(({ id, type }) => [id, type]).sort()).toEqual(REPLACED[released]);
    expect(plan.resources).toContainEqual(expect.objectContaining({ change: 'add' }));
  });

  it('is upgraded by `serverless deploy` at the root, and keeps its table, queues and what they hold', async () => {
    const hint = `subscriptions template --stage prod --region ${HUB.region} --account ${HUB.account} --config `;
    expect(await serverless(['deploy', ...WITH_SETTINGS])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(hint),
    });
    const { version, settings } = (await deployedTemplate()).Metadata.kubenudge;
    expect([version, JSON.parse(settings)]).toEqual([manifest.version, SETTINGS]);
    expect(await storage()).toEqual({ tables: before.tables, queues: expect.arrayContaining(before.queues) });
    expect((await new DynamoDB(moto.aws).getItem({ TableName: before.tables[0], Key: ITEM })).Item).toEqual(ITEM);
    expect(keptQueues()).toHaveLength(2);
    for (const QueueUrl of keptQueues())
      expect((await new SQS(moto.aws).receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: 'kept' }]);
  });
});

describe('the upgraded stack', () => {
  it('is not stripped from the wrong folder, by the CLI or by `serverless deploy` in dist/stack', async () => {
    const cwd = folderWith();
    const attempts = await expectUnchangedBy(async () => [
      await kubenudge(['deploy'], cwd),
      await serverless(['deploy'], join(cwd, 'dist', 'stack')),
    ]);
    for (const attempt of attempts)
      expect(attempt).toMatchObject({ code: 1, stderr: expect.stringContaining('- AzureLambdaFunction ') });
    expect(attempts[0].stdout).toBe('');
  });

  it('has what would be stripped shown by `serverless deploy --dry-run`', async () => {
    const { code, stdout } = await expectUnchangedBy(() => serverless(['deploy', '--dry-run']));
    expect(code).toBe(0);
    expect(stdout).toMatch(/Settings:\n {2}- workers.*Resources:\n.*IAM:\n.*- BusPolicy: Allow events:PutEvents/s);
  });

  it('loses nothing when the answer on a terminal is no', async () => {
    const fewer = join(folderWith({ ...SETTINGS, workers: [] }), 'kubenudge.yaml');
    const { code, screen } = await expectUnchangedBy(() => answering('n\r', ['deploy', `--param=settings=${fewer}`]));
    expect(code).toBe(1);
    expect(screen).toMatch(/- InboxQueueaks .*Deploy kubenudge-prod to 123456789012 in eu-west-1\? \[y\/N\]/s);
  });

  it('goes back a version on a terminal only after a yes', async () => {
    const { folder } = await packaged(SETTINGS);
    const [current, later] = [join(folder, 'dist', 'stack'), join(folder, 'later')];
    cpSync(current, later, { recursive: true });
    const variables = JSON.parse(readFileSync(join(later, 'generated.json'), 'utf8'));
    variables.record.Metadata.kubenudge.version = '99.0.0';
    writeFileSync(join(later, 'generated.json'), JSON.stringify(variables));
    expect(await serverless(['deploy'], later)).toMatchObject({ code: 0 });

    expect(await answering('y\r', ['deploy'], current)).toMatchObject({
      code: 0,
      screen: expect.stringMatching(/goes back from version 99\.0\.0.*\[y\/N\]/s),
    });
    expect((await deployedTemplate()).Metadata.kubenudge.version).toBe(manifest.version);
  });

  it('loses what a script with a settings file leaves out, which the deploy names', async () => {
    const { code, stdout, stderr } = await kubenudge(['deploy'], folderWith({ ...SETTINGS, exclude: {} }));
    expect({ code, stdout }).toEqual({ code: 0, stdout: `deployed ${StackName} to ${HUB.region}\n` });
    expect(stderr).toContain('This deploy removes:\n  - exclude.namespaces: "sandbox-*"\n');
  });

  it('is shown by `serverless info`, and kept by `serverless remove` until its long polls are counted or left', async () => {
    expect(await serverless(['info'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`stack: ${StackName}`),
    });
    // No release could have written ITEM, so the clusters cannot be read.
    const refused = await serverless(['remove']);
    expect([refused.code, refused.stdout + refused.stderr]).toEqual([1, expect.stringContaining('was not removed')]);
    expect(await serverless(['remove', '--leave-polls'])).toMatchObject({ code: 0 });
    await expect(new CloudFormation(moto.aws).describeStacks({ StackName })).rejects.toThrow('does not exist');
  });
});

// This starts afresh, because moto cannot remove an alarm that an earlier update has changed.
it('a deploy with no settings file strips the stack if it is given --yes', async () => {
  await moto?.stop();
  moto = await startMoto();
  const workerQueues = async () => (await storage()).queues.filter((url) => url.includes('aks'));
  expect(await kubenudge(['deploy'], folderWith(SETTINGS))).toMatchObject({ code: 0 });
  expect(await workerQueues()).toHaveLength(2);
  expect(await kubenudge(['deploy', '--yes'], folderWith())).toMatchObject({ code: 0 });
  expect(await workerQueues()).toEqual([]);
});
