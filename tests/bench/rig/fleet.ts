/** A real API server that holds ten EC2 instances for every thirteen Route 53 records, each as large as upjet makes it. */

import { range } from 'es-toolkit';
import pMap from 'p-map';
import { instanceObject, instanceTagged, recordObject, recordsChanged } from '../../../cli/local/sample.ts';
import { collectionPath } from '../../../shared/kubernetes/paths.ts';
import { LOCAL } from '../../../shared/runtime/local.ts';
import { startApiServer } from '../../support/api-server.ts';
import { instanceIdOf } from '../../support/fake-cloud.ts';
import { KINDS } from '../../support/kinds.ts';

const ZONE = 'Z0BENCH000000000000A';
const CREATED = '2030-01-01T00:00:00Z';
const condition = (type: string, reason: string) => ({ type, reason, status: 'True', lastTransitionTime: CREATED });

/** Adds what every composed and reconciled object has, and the fields that the provider fills in from the cloud. */
function reconciled({ metadata, spec, status, ...type }, fields: object, observed: object = {}) {
  const created = ['pending', 'succeeded'].map((step) => [`crossplane.io/external-create-${step}`, CREATED]);
  return {
    ...type,
    metadata: {
      ...metadata,
      annotations: { ...metadata.annotations, ...Object.fromEntries(created) },
      labels: { 'crossplane.io/composite': metadata.name, 'app.kubernetes.io/part-of': 'fleet' },
      finalizers: ['finalizer.managedresource.crossplane.io'],
    },
    spec: {
      deletionPolicy: 'Delete',
      managementPolicies: ['*'],
      providerConfigRef: { name: 'default' },
      forProvider: { ...spec.forProvider, ...fields },
    },
    status: {
      atProvider: { ...status.atProvider, ...fields, ...observed },
      conditions: [
        condition('Ready', 'Available'),
        condition('Synced', 'ReconcileSuccess'),
        condition('LastAsyncOperation', 'Success'),
      ],
    },
  };
}

export function instance(index: number) {
  const [name, id] = [`node-${index}`, instanceIdOf(index)];
  const like = (prefix: string, number = index) => instanceIdOf(number).replace('i', prefix);
  const tags = {
    Name: name,
    team: 'platform',
    'crossplane-kind': 'instance.ec2.aws.upbound.io',
    'crossplane-name': name,
  };
  const fields = {
    ami: like('ami', 1),
    availabilityZone: `${LOCAL.region}a`,
    capacityReservationSpecification: [{ capacityReservationPreference: 'open' }],
    cpuOptions: [{ coreCount: 2, threadsPerCore: 2 }],
    creditSpecification: [{ cpuCredits: 'unlimited' }],
    enclaveOptions: [{ enabled: false }],
    iamInstanceProfile: 'fleet-node',
    instanceInitiatedShutdownBehavior: 'stop',
    instanceType: 't3.xlarge',
    maintenanceOptions: [{ autoRecovery: 'default' }],
    metadataOptions: [{ httpEndpoint: 'enabled', httpPutResponseHopLimit: 2, httpTokens: 'required' }],
    privateIp: `10.0.${index >> 8}.${index & 255}`,
    rootBlockDevice: [{ deleteOnTermination: true, encrypted: true, iops: 3000, volumeSize: 80, volumeType: 'gp3' }],
    sourceDestCheck: true,
    subnetId: like('subnet', index % 12),
    tags,
    tenancy: 'default',
    vpcSecurityGroupIds: [like('sg', 1), like('sg', 2)],
  };
  const observed = {
    instanceState: 'running',
    primaryNetworkInterfaceId: like('eni'),
    privateDns: `ip-${fields.privateIp.replaceAll('.', '-')}.ec2.internal`,
    tagsAll: tags,
  };
  const object = reconciled(instanceObject(name, id), fields, observed);
  return { kind: KINDS.instance, object, change: () => instanceTagged(id) };
}

export function record(index: number) {
  const fqdn = `host-${index}.fleet.example.com`;
  const object = reconciled(recordObject(`host-${index}`, ZONE, fqdn), { ttl: 300, records: ['192.0.2.1'] });
  return { kind: KINDS.record, object, change: () => recordsChanged(ZONE, [fqdn]) };
}

const FLEET_KINDS = [KINDS.instance, KINDS.record];
const memberAt = (index: number) => (index % 23 < 10 ? instance : record)(index);

export async function createObject(server, kind, object) {
  const { code, body } = await server.call('POST', collectionPath(kind), object);
  if (code !== 201) throw new Error(`cannot create ${object.metadata.name}: ${body.message}`);
}

/** Its `address` is plain data, which `fleetAt` takes in any process. */
export async function startFleet(size: number) {
  const server = await startApiServer();
  await Promise.all(FLEET_KINDS.map((kind) => server.install(kind)));
  const create = ({ kind, object }) => createObject(server, kind, object);
  await pMap(range(size), (index) => create(memberAt(index)), { concurrency: 16 });
  return { address: { credentials: server.credentials, size }, close: server.close };
}

export const fleetAt = ({ credentials, size }) => ({
  credentials,
  collections: FLEET_KINDS.map((kind) => collectionPath(kind)),
  /** Each has its `kind`, its `path`, and `change()`, which makes a new event for it. */
  members: range(size).map((index) => {
    const { kind, object, change } = memberAt(index);
    return { kind, change, path: `${collectionPath(kind)}/${object.metadata.name}` };
  }),
});
