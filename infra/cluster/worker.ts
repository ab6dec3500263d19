import { createHash } from 'node:crypto';
import { CONTAINER_SECURITY, mountedProgram, NODE_IMAGE, POD_SECURITY } from './pod.ts';
import { type Manifest, manifest, NAME, type ServiceAccount, WORKER } from './subject.ts';

const HEALTH_PORT = 8080;

/** Read if it exists: AWS credentials as environment variables, for a cluster that has no identity in AWS. */
export const CREDENTIALS_SECRET = `${NAME}-aws`;

/** On a service account, it names the IAM role that EKS gives the account's pods. */
export const IRSA_ANNOTATION = 'eks.amazonaws.com/role-arn';

export interface WorkerSetup {
  readonly cluster: string;
  readonly image?: string;
  readonly bundle: Uint8Array;
  readonly subject: ServiceAccount;
  readonly stack: { readonly account: string; readonly region: string; readonly stage: string };
  /** What the stack's kubenudge.yaml says. */
  readonly settings: unknown;
}

function container({ cluster, image = NODE_IMAGE, stack }: WorkerSetup) {
  const flags = {
    cluster,
    ...stack,
    // The pod's own address is right on IPv4 and IPv6 alike.
    'health-address': '$(POD_IP)',
    'health-port': HEALTH_PORT,
  };
  const probe = (path: string) => ({ httpGet: { path, port: 'health' }, timeoutSeconds: 5, failureThreshold: 6 });
  return {
    name: 'worker',
    image,
    args: Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    env: [
      { name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } },
      // With no identity of its own, the worker must fail and not borrow the node's.
      { name: 'AWS_EC2_METADATA_DISABLED', value: 'true' },
    ],
    envFrom: [{ secretRef: { name: CREDENTIALS_SECRET, optional: true } }],
    ports: [{ name: 'health', containerPort: HEALTH_PORT }],
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/readyz'),
    resources: { requests: { cpu: '50m', memory: '256Mi' }, limits: { memory: '1Gi' } },
    securityContext: CONTAINER_SECURITY,
  };
}

/** The worker's program, its settings and its Deployment. */
export function workerManifests(setup: WorkerSetup): Manifest[] {
  const metadata = { name: WORKER, namespace: setup.subject.namespace };
  const program = mountedProgram(metadata, setup.bundle, setup.settings);
  const labels = { 'app.kubernetes.io/name': NAME, 'app.kubernetes.io/component': 'worker' };
  const annotations = {
    // The worker reads its program and its settings once, so new ones have to make a new pod.
    'kubenudge.io/program': createHash('sha256').update(JSON.stringify(program.configMaps)).digest('hex').slice(0, 16),
    'prometheus.io/scrape': 'true',
    'prometheus.io/port': String(HEALTH_PORT),
  };
  const pod = {
    serviceAccountName: setup.subject.name,
    terminationGracePeriodSeconds: 60,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    securityContext: POD_SECURITY,
    containers: [{ ...container(setup), ...program.container }],
    volumes: program.volumes,
  };
  const spec = {
    // The hub keeps one cursor for each kind, so two workers would keep making each other list again.
    replicas: 1,
    strategy: { type: 'Recreate' },
    selector: { matchLabels: labels },
    template: { metadata: { labels, annotations }, spec: pod },
  };
  return [...program.configMaps, manifest('apps/v1', 'Deployment', metadata, { spec })];
}
