import { createHash } from 'node:crypto';
import { stringify } from 'yaml';
import { CONFIG_FILE } from '../../shared/config/load.ts';
import { CONTAINER_SECURITY, POD_SECURITY } from './pod.ts';
import { type Manifest, manifest, NAME, type ServiceAccount } from './subject.ts';

const WORKER = `${NAME}-worker`;
const SETTINGS_FOLDER = `/etc/${NAME}`;
const HEALTH_PORT = 8080;

/** Read if it exists: AWS credentials as environment variables, for a cluster that has no identity in AWS. */
export const CREDENTIALS_SECRET = `${NAME}-aws`;

export interface WorkerSetup {
  readonly cluster: string;
  readonly image: string;
  readonly subject: ServiceAccount;
  readonly stack: { readonly account: string; readonly region: string; readonly stage: string };
  /** What the stack's kubenudge.yaml says. */
  readonly settings: unknown;
}

function container({ cluster, image, stack }: WorkerSetup) {
  const flags = {
    cluster,
    ...stack,
    config: `${SETTINGS_FOLDER}/${CONFIG_FILE}`,
    // The pod's own address is right on IPv4 and IPv6 alike.
    'health-address': '$(POD_IP)',
    'health-port': HEALTH_PORT,
  };
  const probe = (path: string) => ({ httpGet: { path, port: 'health' }, timeoutSeconds: 5, failureThreshold: 6 });
  return {
    name: 'worker',
    image,
    args: ['worker', ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)],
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
    volumeMounts: [{ name: 'settings', mountPath: SETTINGS_FOLDER, readOnly: true }],
  };
}

/** The worker's settings and its Deployment. */
export function workerManifests(setup: WorkerSetup): Manifest[] {
  const metadata = { name: WORKER, namespace: setup.subject.namespace };
  const settings = stringify(setup.settings, { aliasDuplicateObjects: false, lineWidth: 0 });
  const labels = { 'app.kubernetes.io/name': NAME, 'app.kubernetes.io/component': 'worker' };
  const annotations = {
    // The worker reads its settings once, so new ones have to make a new pod.
    'kubenudge.io/settings': createHash('sha256').update(settings).digest('hex').slice(0, 16),
    'prometheus.io/scrape': 'true',
    'prometheus.io/port': String(HEALTH_PORT),
  };
  const pod = {
    serviceAccountName: setup.subject.name,
    terminationGracePeriodSeconds: 60,
    securityContext: POD_SECURITY,
    containers: [container(setup)],
    volumes: [{ name: 'settings', configMap: { name: WORKER } }],
  };
  const spec = {
    // The hub keeps one cursor for each kind, so two workers would keep making each other list again.
    replicas: 1,
    strategy: { type: 'Recreate' },
    selector: { matchLabels: labels },
    template: { metadata: { labels, annotations }, spec: pod },
  };
  return [
    manifest('v1', 'ConfigMap', metadata, { data: { [CONFIG_FILE]: settings } }),
    manifest('apps/v1', 'Deployment', metadata, { spec }),
  ];
}
