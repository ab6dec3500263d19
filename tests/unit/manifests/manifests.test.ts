import { execFileSync } from 'node:child_process';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { NODE_IMAGE } from '../../../infra/cluster/pod.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { parseYaml } from '../../../shared/config/yaml.ts';
import { groupOf } from '../../../shared/model/target.ts';
import { SETTINGS_FILE } from '../../../shared/runtime/stack.ts';
import { scratchFolder } from '../../support/cli.ts';
import { KINDS, objectOfKind, PROVIDER_CONFIGS } from '../../support/kinds.ts';
import { annotated } from '../../support/objects.ts';
import { standInCluster } from '../../support/test-cluster.ts';
import { printManifests } from './print.ts';

const words = (text: string) => text.split(' ');
const GROUPS = words('--group sqs.aws.upbound.io --group s3.services.k8s.aws');
const EKS = words('--eks arn:aws:eks:eu-central-1:111122223333:cluster/prod --region eu-west-1');
const WORKER = words('--worker factory --account 111122223333 --region eu-west-1');

/** As kubectl reads them. */
const objectsIn = (text: string) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
const ofKind = (text: string, kind: string) => objectsIn(text).find((object) => object.kind === kind);

/** The programs change with nearly every commit. */
const withoutPrograms = (text: string) => text.replace(/(bundle\.cjs\.gz|kubenudge\.io\/program): .*/g, '$1: BUNDLE');

it.each([
  ['eks', EKS],
  ['service-account', ['--service-account']],
  ['worker', [...WORKER, '--role-arn', 'arn:aws:iam::444455556666:role/factory-worker']],
])('the manifests for %s are as reviewed, and the same in JSON', async (name, flags) => {
  const text = await printManifests([...flags, ...GROUPS]);
  await expect(withoutPrograms(text)).toMatchFileSnapshot(`golden/${name}.yaml`);
  const list = JSON.parse(await printManifests([...flags, ...GROUPS, '--json']));
  expect(list).toEqual({ apiVersion: 'v1', kind: 'List', items: objectsIn(text) });
});

it("access entries name the functions' roles in the cluster's partition and account", async () => {
  const flags = words('--eks arn:aws-cn:eks:cn-north-1:111122223333:cluster/prod --region cn-northwest-1 --stage Test');
  const entries = JSON.parse(await printManifests([...flags, '--access-entries', '--json']));
  expect(entries.map(({ principalArn }) => principalArn)).toEqual(
    ['nudge', 'discover', 'admin'].map(
      (name) => `arn:aws-cn:iam::111122223333:role/kubenudge-test-cn-northwest-1-${name}`,
    ),
  );
});

it("a role's path stays one word to the shell", async () => {
  const role = `arn:aws:iam::111122223333:role/it's/$(echo)/"*";/kubenudge-cluster-prod`;
  const command = await printManifests([...EKS, '--role-arn', role, '--access-entries']);
  const received = execFileSync('sh', ['-c', `aws() { printf '%s\\n' "$@"; }; ${command}`], { encoding: 'utf8' });
  expect(received.trim().split('\n')).toEqual([
    ...words('eks create-access-entry --region eu-central-1 --cluster-name prod --principal-arn'),
    role,
    ...words('--type STANDARD --kubernetes-groups kubenudge'),
  ]);
});

describe("a cluster's groups", () => {
  const OBJECT = { ...KINDS.queue, apiVersion: 'kubernetes.crossplane.io/v1', kind: 'Object', plural: 'objects' };

  async function groupsOf(kinds, { objects = [], flags = [], settings } = {}) {
    const cluster = await standInCluster();
    onTestFinished(() => cluster.close());
    for (const kind of kinds) await cluster.install(kind);
    for (const object of objects) await cluster.apply(object);
    const kubeconfig = `${scratchFolder({ kubeconfig: cluster.kubeconfig('test') })}/kubeconfig`;
    const text = await printManifests(['--service-account', '--kubeconfig', kubeconfig, ...flags], settings);
    return ofKind(text, 'ClusterRole').rules[0].apiGroups;
  }

  it('are the whole families of its providers and controllers, beside any that are named', async () => {
    const groups = await groupsOf([KINDS.queue, KINDS.ackQueue, KINDS.kustomization], {
      flags: ['--group', 'a.io, B.io'],
    });
    const later = ['ec2.aws.upbound.io', 'ec2.aws.m.upbound.io', 'rds.services.k8s.aws'];
    expect(groups).toEqual(expect.arrayContaining(['a.io', 'b.io', 'sqs.aws.upbound.io', ...later]));
    expect(groups.filter((group) => !/\.(aws(\.m)?\.upbound\.io|services\.k8s\.aws)$/.test(group))).toEqual([
      'a.io',
      'b.io',
    ]);
  });

  it('include a family of which only the ProviderConfig is installed yet, less what the settings exclude', async () => {
    const settings = 'exclude: { kinds: ["*.iam.aws.upbound.io"] }';
    const groups = await groupsOf([PROVIDER_CONFIGS[0]], { settings });
    expect(groups).toContain('sqs.aws.upbound.io');
    expect(groups).not.toContain('iam.aws.upbound.io');
  });

  it('leave out a provider of no cloud, unless one of its objects names a cloud resource', async () => {
    const object = objectOfKind(OBJECT, 'database-password');
    const naming = annotated(object, { 'kubenudge.io/watch': 'arn:aws:sqs:us-east-1:123456789012:orders' });
    expect(await groupsOf([KINDS.queue, OBJECT], { objects: [object] })).not.toContain(groupOf(OBJECT));
    expect(await groupsOf([KINDS.queue, OBJECT], { objects: [naming] })).toContain(groupOf(OBJECT));
  });
});

it.each([
  ['few', 'workers: [factory]'],
  ['many', `workers: [factory]\naccounts: [${Array.from({ length: 2000 }, (_, n) => 111100000000 + n)}]`],
])("with %s settings, kubectl can apply each of the pods' ConfigMaps", async (_, settings) => {
  const { items } = JSON.parse(await printManifests([...WORKER, ...GROUPS, '--manage-polls', '--json'], settings));
  // Client-side apply copies an object into an annotation, and all of an object's annotations may take 256 KiB.
  expect(Math.max(...items.map((item) => Buffer.byteLength(JSON.stringify(item))))).toBeLessThan(256 * 1024);
});

it("the worker gets the stack's settings, and the policy their annotations", async () => {
  const settings = [
    'workers: [factory]',
    'accounts: [012345678901]',
    'controllers: [{ name: mine, groups: [example.org], annotation: example.org/wake }]',
  ].join('\r\n');
  const text = await printManifests([...WORKER, ...GROUPS], settings);
  const mounted = ofKind(text, 'ConfigMap').data[SETTINGS_FILE];
  expect(configFrom(JSON.parse(mounted)).config).toEqual(configFrom(parseYaml(settings, 'given')).config);
  expect(JSON.stringify(ofKind(text, 'ValidatingAdmissionPolicy'))).toContain('example.org/wake');
  const podOf = (printed) => ofKind(printed, 'Deployment').spec.template;
  expect(podOf(text)).not.toEqual(podOf(await printManifests([...WORKER, ...GROUPS])));
});

it('a namespace that the operator names is used and not printed', async () => {
  const text = await printManifests(['--service-account', '--namespace', 'no', ...GROUPS]);
  expect(ofKind(text, 'Namespace')).toBeUndefined();
  expect(ofKind(text, 'ServiceAccount').metadata.namespace).toBe('no');
});

it('the guard beside a worker is as reviewed', async () => {
  const text = await printManifests([...WORKER, ...GROUPS, '--manage-polls']);
  await expect(withoutPrograms(text)).toMatchFileSnapshot('golden/guard.yaml');
});

it("--image is the guard's too, and the Lease's namespace is printed once, unless it was named", async () => {
  async function printed(...flags) {
    const { items } = JSON.parse(await printManifests([...flags, ...GROUPS, '--manage-polls', '--json']));
    const { metadata, spec } = items.find(({ kind }) => kind === 'CronJob');
    const namespaces = items.filter(({ kind }) => kind === 'Namespace').length;
    return [spec.jobTemplate.spec.template.spec.containers[0].image, metadata.namespace, namespaces];
  }
  expect(await printed(...EKS, '--image', 'mine')).toEqual(['mine', 'kubenudge', 1]);
  expect(await printed(...WORKER, '--image', 'mine', '--namespace', 'ops')).toEqual(['mine', 'ops', 1]);
  expect(await printed('--service-account', '--namespace', 'kubenudge')).toEqual([NODE_IMAGE, 'kubenudge', 0]);
});

it.each([
  [[...EKS, ...GROUPS, '--image', 'mine'], 'needs --manage-polls'],
  [GROUPS, 'say how the cluster is reached'],
  [EKS, 'no API group to grant'],
  [['--eks', 'prod', ...GROUPS], 'the ARN of an EKS cluster'],
  [[...EKS, '--service-account', ...GROUPS], 'cannot be used with'],
  [[...EKS, '--group', '*.upbound.io'], 'is a wildcard'],
  [[...EKS, '--role-arn', 'arn:aws:iam::111122223333:role/a\u0085b', ...GROUPS], 'printable ASCII'],
  [['--worker', 'other', ...GROUPS], 'other is not among `workers`'],
  [['--worker', 'factory', ...GROUPS], 'give --account'],
])('%j is refused', (flags, message) => expect(printManifests(flags)).rejects.toThrow(message));

const ROLE = [...EKS, '--account', '011122223333', '--role-template'];

it.each([
  ['cloudformation', 'role.yaml'],
  ['terraform', 'role.tf'],
])("the role for another account's cluster is as reviewed, in %s", async (format, file) => {
  await expect(await printManifests([...ROLE, format])).toMatchFileSnapshot(`golden/${file}`);
});

it('the role takes its name and path from --role-arn', async () => {
  const flags = ['cloudformation', '--json', '--role-arn', 'arn:aws:iam::111122223333:role/eks/nudger'];
  const settings = 'stack: { clusterRoleArns: ["arn:aws:iam::111122223333:role/eks/nudger"] }';
  const { Resources } = JSON.parse(await printManifests([...ROLE, ...flags], settings));
  expect(Resources.Role.Properties).toMatchObject({ RoleName: 'nudger', Path: '/eks/' });
});

it.each([
  [[...EKS, '--role-template', 'terraform'], 'give --account'],
  [['--role-template', 'terraform'], 'give --eks'],
  [[...ROLE, 'terraform', '--json'], 'cloudformation only'],
  [[...ROLE, 'terraform', '--role-arn', 'arn:aws:iam::444455556666:role/r'], "in the cluster's account"],
  [[...ROLE, 'terraform', '--role-arn', 'arn:aws:iam::111122223333:role/a"b/r'], '--role-arn is not valid'],
])('a role template with %j is refused', (flags, message) => expect(printManifests(flags)).rejects.toThrow(message));
