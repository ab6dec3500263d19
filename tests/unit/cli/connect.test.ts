/** What `connect` does in AWS. moto has no access entries, so EKS and Secrets Manager are mocked. */
import { join } from 'node:path';
import {
  CreateAccessEntryCommand,
  DescribeAccessEntryCommand,
  DescribeClusterCommand,
  EKSClient,
  ResourceNotFoundException,
} from '@aws-sdk/client-eks';
import { GetSecretValueCommand, PutSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { mockClient } from 'aws-sdk-client-mock';
import { describe, expect, it, onTestFinished } from 'vitest';
import { chooseContext } from '../../../cli/commands/connect/context.ts';
import { planAccessEntries } from '../../../cli/commands/connect/eks.ts';
import { refuseMixUp, refuseTakenToken } from '../../../cli/commands/connect/mix-ups.ts';
import { planSecret } from '../../../cli/commands/connect/secret.ts';
import { chooseConnection } from '../../../cli/commands/connect/way.ts';
import { eksAccessEntry, serviceAccount, tokenSecret } from '../../../infra/cluster/access.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { scratchFolder } from '../../support/cli.ts';

const ACCOUNT = '111122223333';
const arnOf = (name, account = ACCOUNT) => `arn:aws:eks:eu-west-1:${account}:cluster/${name}`;
const serverOf = (name) => `https://${name}.gr7.eu-west-1.eks.amazonaws.com`;
const missing = new ResourceNotFoundException({ message: 'not found', $metadata: {} });

function mocked(client) {
  const mock = mockClient(client);
  onTestFinished(() => mock.restore());
  return mock;
}

describe('the way into a cluster', () => {
  /** Each context with the kubeconfig's name for its cluster, its server, and the arguments of its plugin. */
  const CONTEXTS = {
    'by-aws-cli': [arnOf('prod'), serverOf('prod')],
    'by-eksctl': ['test.eu-west-1.eksctl.io', serverOf('test'), ['eks', 'get-token', '--cluster-name', 'test']],
    elsewhere: [arnOf('shop', '444455556666'), serverOf('shop')],
    nameless: ['nameless', serverOf('nameless')],
    aks: ['aks', 'https://aks.example.com'],
  };

  async function wayTo(name, options = {}, registered = undefined) {
    const all = Object.entries(CONTEXTS);
    const exec = (args) => ({ exec: { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'aws', args } });
    const config = JSON.stringify({
      'current-context': 'by-aws-cli',
      contexts: all.map(([name, [cluster]]) => ({ name, context: { cluster, user: name } })),
      clusters: all.map(([, [name, server]]) => ({ name, cluster: { server } })),
      users: all.map(([name, [, , args]]) => ({ name, user: args ? exec(args) : { token: 'a' } })),
    });
    const kubeconfig = join(scratchFolder({ config }), 'config');
    const context = chooseContext(name, { kubeconfig, ...options }, registered?.connection);
    const hub = { ...configFrom({}), stage: 'prod', account: ACCOUNT, region: 'eu-west-1', deployed: { aws: {} } };
    return chooseConnection({ name, options, hub, context, earlier: { groups: [] }, registered });
  }

  it('is the ARN that the context holds, or that EKS gives for its name and address', async () => {
    const eks = mocked(EKSClient);
    expect(await wayTo('prod')).toEqual({ type: 'eks', arn: arnOf('prod') });
    eks.on(DescribeClusterCommand).resolves({ cluster: { arn: arnOf('test'), endpoint: serverOf('TEST') } });
    expect(await wayTo('test', { context: 'by-eksctl' })).toEqual({ type: 'eks', arn: arnOf('test') });
    eks.on(DescribeClusterCommand).resolves({ cluster: { arn: arnOf('test'), endpoint: serverOf('namesake') } });
    await expect(wayTo('test', { context: 'by-eksctl' })).rejects.toThrow('give --eks ARN');
  });

  it('is a secret outside EKS, found by the context that has the name of the cluster', async () => {
    expect(await wayTo('aks')).toEqual({ type: 'secret', secretId: 'kubenudge/prod/aks' });
  });

  it('stays what is registered, whichever context is the current one', async () => {
    const connection = { type: 'eks', arn: arnOf('shop', '444455556666'), roleArn: 'arn:aws:iam::444455556666:role/r' };
    expect(await wayTo('shop', {}, { connection })).toEqual(connection);
  });

  it.each([
    ['a context of another cluster', ['lab', {}, { connection: { type: 'eks', arn: arnOf('lab') } }], 'and not to'],
    ['another account with no role', ['shop', { context: 'elsewhere' }], '--role-template cloudformation'],
    ['a context that does not say which cluster it is', ['nameless'], 'give --eks ARN'],
    ['a context with no worker', ['edge', {}, { connection: { type: 'worker' }, syncedAt: '1' }], 'runs no worker'],
  ])('is refused for %s', (_, args, message) => expect(wayTo(...args)).rejects.toThrow(message));
});

describe('a cluster that may be mistaken for another', () => {
  const eks = { type: 'eks', arn: arnOf('prod') };
  const secret = (name) => ({ type: 'secret', secretId: `kubenudge/prod/${name}` });
  const connected = { earlier: { hasManifests: true }, others: [{ name: 'aks', connection: secret('aks') }] };
  const guarded = { earlier: { hasManifests: true, hasGuard: true } };
  const named = { context: { name: 'lab', isNamed: true } };
  const printing = { options: { print: true }, registered: { name: 'lab' } };

  function attempt({ connection = secret('lab'), others = [], ...more }) {
    const situation = { name: 'lab', options: {}, context: { name: 'current', isNamed: false }, earlier: {}, ...more };
    return () => refuseMixUp(situation, connection, others);
  }

  it.each([
    [
      'is registered as prod',
      { ...named, connection: eks, others: [{ name: 'prod', connection: { ...eks, roleArn: 'r' } }] },
    ],
    [
      'is registered as shop',
      { context: { ...named.context, clusterName: eks.arn }, others: [{ name: 'shop', connection: eks }] },
    ],
    [
      'is registered as edge',
      {
        ...named,
        earlier: { worker: { cluster: 'edge' } },
        others: [{ name: 'edge', connection: { type: 'worker' } }],
      },
    ],
    ['manifests already', connected],
    ['has a guard', guarded],
    ['is not known to lead to lab', printing],
  ])('is refused if it %s', (message, state) => expect(attempt(state)).toThrow(message));

  it.each([
    ['its context is named', { ...connected, ...named }],
    ['its context is named for --print', { ...printing, ...named }],
    [
      'a first try has left its manifests',
      { earlier: { hasManifests: true }, others: [{ name: 'prod', connection: eks }] },
    ],
    ['the flags say what becomes of long polls', { ...guarded, options: { managePolls: false } }],
    [
      'it is a second worker',
      { connection: { type: 'worker' }, others: [{ name: 'edge', connection: { type: 'worker' } }] },
    ],
  ])('is accepted if %s', (_, state) => expect(attempt(state)).not.toThrow());

  it("is refused, even by a named context, if another cluster's secret holds its token", async () => {
    const secrets = mocked(SecretsManagerClient);
    const holding = (token) => ({ SecretString: JSON.stringify({ server: 'https://10.0.0.4', token }) });
    secrets.on(GetSecretValueCommand, { SecretId: 'kubenudge/prod/gke' }).resolves(holding('other'));
    secrets.on(GetSecretValueCommand, { SecretId: 'kubenudge/prod/aks' }).resolves(holding('issued'));
    secrets.on(GetSecretValueCommand, { SecretId: 'kubenudge/prod/theirs' }).rejects('AccessDeniedException');
    const client = { request: async () => ({ metadata: {}, data: { token: btoa('issued') } }) };
    const situation = { name: 'lab', ...named, ...connected, hub: { deployed: { aws: {} } } };
    const beside = (...names) =>
      refuseTakenToken(
        situation,
        client,
        names.map((name) => ({ name, connection: secret(name) })),
      );
    await expect(beside('gke', 'theirs')).resolves.toBeUndefined();
    await expect(beside('gke', 'theirs', 'aks')).rejects.toThrow('is registered as aks');
  });
});

describe('an access entry', () => {
  const entry = eksAccessEntry(arnOf('prod'), `arn:aws:iam::${ACCOUNT}:role/kubenudge-prod-eu-west-1-nudge`);
  const [before, stackCreatedAt, after] = ['2026-01-01', '2026-02-01', '2026-03-01'].map((day) => new Date(day));

  it.each([
    ['is made if there is none', undefined, 'add', [['CreateAccessEntryCommand', ['kubenudge']]]],
    ['is kept if it is right', { createdAt: after, kubernetesGroups: ['kubenudge'] }, 'keep', []],
    [
      'gains the group beside its own',
      { createdAt: after, kubernetesGroups: ['audit'] },
      'change',
      [['UpdateAccessEntryCommand', ['audit', 'kubenudge']]],
    ],
    [
      'is made again if it is older than the stack, since its role has been replaced',
      { createdAt: before, kubernetesGroups: ['kubenudge'] },
      'change',
      [
        ['DeleteAccessEntryCommand', undefined],
        ['CreateAccessEntryCommand', ['kubenudge']],
      ],
    ],
  ])('%s', async (_, accessEntry, change, writes) => {
    const eks = mocked(EKSClient).resolves({});
    eks.on(DescribeAccessEntryCommand).callsFake(async () => (accessEntry ? { accessEntry } : Promise.reject(missing)));
    const written = () =>
      eks
        .calls()
        .map(({ args: [command] }) => [command.constructor.name, command.input.kubernetesGroups])
        .filter(([name]) => !name.startsWith('Describe'));
    const [step] = await planAccessEntries({}, arnOf('prod'), [entry], stackCreatedAt);
    expect([step.change, written()]).toEqual([change, []]);
    if (change !== 'keep') await step.run();
    expect(written()).toEqual(writes);
  });

  it('is not tried in a cluster that takes none, and the command that would change that is given', async () => {
    const eks = mocked(EKSClient);
    eks.on(DescribeClusterCommand).resolves({ cluster: { accessConfig: { authenticationMode: 'CONFIG_MAP' } } });
    await expect(planAccessEntries({}, arnOf('prod'), [entry])).rejects.toThrow('aws eks update-cluster-config');
    expect(eks.commandCalls(CreateAccessEntryCommand)).toEqual([]);
  });
});

describe('a secret', () => {
  const server = 'https://aks.example.com';

  async function planFor(stored, more = {}) {
    const secrets = mocked(SecretsManagerClient).resolves({});
    secrets.on(GetSecretValueCommand).resolves({ SecretString: JSON.stringify(stored) });
    const client = { request: async () => ({ metadata: {}, data: { token: btoa('issued') } }) };
    const onMismatch = (other) => {
      throw new Error(`it holds ${other}`);
    };
    const plan = { aws: {}, secretId: 'kubenudge/prod/aks', client, context: { server }, onMismatch, ...more };
    const step = await planSecret({ ...plan, tokenSecret: tokenSecret(serviceAccount()) });
    const put = () =>
      secrets.commandCalls(PutSecretValueCommand).map(({ args }) => JSON.parse(args[0].input.SecretString));
    return { step, put };
  }

  it('gets a token that has been rotated', async () => {
    const { step, put } = await planFor({ server, token: 'revoked' });
    await step.run();
    expect([step.change, put()]).toEqual(['change', [{ server, token: 'issued' }]]);
  });

  it("keeps the address that the stack was given, where the kubeconfig has a proxy's", async () => {
    expect((await planFor({ server: 'https://10.0.0.4', token: 'issued' })).step.change).toBe('keep');
  });

  it('is never overwritten from the context of another cluster', () =>
    expect(planFor({ server: 'https://gke.example.com', token: 'other' })).rejects.toThrow('it holds https://gke'));

  it('takes --server for a sign of the same cluster only if the context was named', async () => {
    const stored = { server: 'https://10.0.0.4', token: 'other' };
    await expect(planFor(stored, { server: stored.server })).rejects.toThrow('it holds https://10.0.0.4');
    expect((await planFor(stored, { server: stored.server, isNamed: true })).step.change).toBe('change');
  });

  it('keeps nothing of a cluster that is gone, where its secret may be replaced', async () => {
    const { step, put } = await planFor({ server: 'https://old.example.com', token: 'old' }, { onMismatch() {} });
    await step.run();
    expect(put()).toEqual([{ server, token: 'issued' }]);
  });
});
