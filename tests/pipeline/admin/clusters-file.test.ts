import { describe, expect, it } from 'vitest';
import { formatClustersFile, parseClustersFile } from '../../../cli/commands/clusters/file.ts';
import { queueObject, roleArnOf } from '../../../cli/local/sample.ts';
import { scratchFolder } from '../../support/cli.ts';
import { startAdmin } from './support.ts';

const EKS = 'arn:aws:eks:eu-west-1:444455556666:cluster/prod';
const fileOf = (text: string) => `${scratchFolder({ 'clusters.yaml': text })}/clusters.yaml`;
const listing = (...entries: string[]) => `version: 1\nclusters: [${entries.map((each) => `{${each}}`).join(', ')}]`;

describe('a clusters file', () => {
  it('holds every way to reach a cluster, and reads back as it was', () => {
    const clusters = [
      { type: 'eks', arn: EKS, roleArn: roleArnOf('kubenudge-cluster-prod') },
      { type: 'eks', arn: EKS },
      { type: 'secret', secretId: '012345678901' },
      { type: 'worker' },
      { type: 'kubeconfig', context: 'no' },
    ].map((connection, n) => ({ name: `${n}`, connection, controllerRoles: [roleArnOf('ack')], shadow: n === 1 }));
    expect(parseClustersFile(formatClustersFile(clusters), 'the file')).toEqual(clusters);
  });

  it('is read as people type it', () => {
    const typed =
      'version: "1"\r\nclusters:\r\n- name: " Edge "\r\n  worker: yes\r\n  controllerRoles:\r\n  shadow: "True"';
    expect(parseClustersFile(typed, 'the file')).toEqual([
      { name: 'edge', connection: { type: 'worker' }, controllerRoles: [], shadow: true },
    ]);
  });

  it.each([
    ['', 'is empty'],
    ['version: 1', 'expected a list of clusters'],
    ['version: 2\nclusters: []', 'newer format'],
    [listing('name: a'), 'in the file, a needs one of eks, secret, worker, context'],
    [listing('name: a, worker: true, secret: s'), 'clusters[0]: expected only one of'],
    [listing(`name: a, secret: s, roleArn: "${roleArnOf('r')}"`), 'clusters[0].roleArn: expected only beside eks'],
    [listing('name: a, worker: true, shadwo: true'), 'shadwo'],
    [listing('name: a, worker: true, shadow: perhaps'), 'expected true or false'],
    [listing('name: a, worker: true', 'name: A, secret: s'), 'has the cluster a twice'],
  ])('%j is refused', (text, message) => expect(() => parseClustersFile(text, 'the file')).toThrow(message));
});

describe('clusters import', () => {
  it('restores what was exported, and a second run changes nothing', async () => {
    const { context, cli, json } = await startAdmin({ settings: { workers: ['edge'] } });
    await (await context('prod')).apply(queueObject('orders'));
    await cli('clusters', 'add', 'prod', '--context', 'prod', '--shadow', '--controller-role', roleArnOf('ack'));
    await cli('clusters', 'add', 'edge', '--worker');
    const { stdout: exported } = await cli('clusters', 'export');
    for (const name of ['prod', 'edge']) await cli('clusters', 'remove', name, '--yes');

    expect(await json('clusters', 'import', fileOf(exported), '--dry-run')).toMatchObject({
      added: [{ name: 'edge' }, { name: 'prod' }],
    });
    expect(await json('clusters', 'list')).toEqual([]);
    expect((await cli('clusters', 'import', fileOf(exported))).stdout).toContain('2 added');
    expect((await cli('clusters', 'export')).stdout).toBe(exported);
    expect(await json('routes', 'sync', '--cluster', 'prod')).toMatchObject([{ routes: 1 }]);
    expect(await json('clusters', 'import', fileOf(exported))).toMatchObject({ added: [], changed: [], unchanged: 2 });
  });

  it('changes nothing if any cluster is refused, and names them all', async () => {
    const { context, cli, json } = await startAdmin();
    await context('prod');
    const file = fileOf(listing('name: prod, context: prod', 'name: lab, context: typo', 'name: edge, worker: true'));
    const { code, stderr } = await cli('clusters', 'import', file);
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/edge has no queues.*\n.*lab .* credentials check failed/),
    ]);
    expect(await json('clusters', 'list')).toEqual([]);
    expect(await json('clusters', 'import', file, '--cluster', 'prod')).toMatchObject({ added: [{ name: 'prod' }] });
  });

  it('resets a setting that the file leaves out, even while the cluster is down, and prunes only when told', async () => {
    const { cluster, cli, json } = await startAdmin();
    const prod = await cluster('prod', [], { shadow: true, managePolls: true, controllerRoles: [roleArnOf('ack')] });
    await cluster('lab', [queueObject('orders')]);
    await prod.close();
    const file = fileOf(listing('name: prod, context: prod'));

    expect(await cli('clusters', 'import', file)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(
        `~ prod: controllerRoles ${roleArnOf('ack')} -> none; shadow true -> false; managePolls true -> false`,
      ),
      stderr: expect.stringContaining('kept 1 cluster'),
    });
    expect((await cli('clusters', 'import', file, '--prune', '--dry-run')).stdout).toContain(
      '- lab, with 1 discovered',
    );
    expect(await json('clusters', 'list')).toHaveLength(2);
    await cli('clusters', 'import', file, '--prune');
    expect(await json('clusters', 'list')).toMatchObject([{ name: 'prod', shadow: false, controllerRoles: [] }]);
    expect(await json('routes', 'list')).toEqual([]);
  });
});
