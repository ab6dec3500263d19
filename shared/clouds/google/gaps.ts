/** Why objects of provider-upjet-gcp must keep polling although they have keys. */
import { COMMON_GAPS } from '../common-gaps.ts';
import { type Condition, has, is, isOtherThan, type KnownGaps, lacks, of } from '../gap.ts';
import { upjetGcp } from './kinds.ts';

const gcp = (group: string, kinds: string, ...conditions: Condition[]) => of(upjetGcp(group, kinds), ...conditions);

/** The objects of these kinds that have any of the fields. */
const withAny = (group: string, kinds: string, fields: string) =>
  fields.split(/\s+/).map((field) => gcp(group, kinds, has(field)));

const everyKindOf = (groups: string) => groups.split(/\s+/).map((group) => gcp(group, '*'));

/** Service accounts whose deletion wakes the objects that name them, or that Google never deletes. */
const TRACKED_ACCOUNTS = ['*.iam', '*@appspot', '*@cloudbuild', '*@cloudservices', '*@system'].map(
  (start) => `${start}.gserviceaccount.com`,
);

/** Those, and the members that a policy keeps as they are, whatever becomes of what they stand for. */
const TRACKED_MEMBERS = [
  ...TRACKED_ACCOUNTS.map((address) => `serviceAccount:${address}`),
  'serviceAccount:*.svc.id.goog[*',
  'principal*://iam.googleapis.com/projects/*',
  'allUsers',
  'allAuthenticatedUsers',
  'domain:*',
];

const PROJECT_NUMBER = /^(v1\/)?(projects\/)?\d+(\/|$)/;

const isNumbered = (value: unknown): boolean => PROJECT_NUMBER.test(String(value));

const CUSTOM_ROLES = ['projects/*', 'organizations/*'];

export const GAPS: KnownGaps = {
  'google-data-access': {
    misses: 'most',
    reason: 'it can be changed by calls or statements that are not in the Admin Activity log',
    objects: [
      gcp('bigquery', 'Table*'),
      gcp('bigtable', 'GarbageCollectionPolicy Table*'),
      gcp('spanner', 'Database*'),
      gcp('sql', 'Database User'),
      gcp('storage', 'BucketObject ManagedFolder* Object*'),
    ],
  },
  'google-outside-project': {
    misses: 'most',
    reason: "its changes are logged outside any project, where no project's canary proves that they arrive",
    objects: [
      ...everyKindOf('accesscontextmanager cloudidentity oslogin tags'),
      gcp('cloudplatform', 'Folder* Organization* Project'),
      gcp('compute', 'FirewallPolicy*'),
      gcp('logging', 'Folder*'),
      gcp('logging', 'LogView', is('parent', 'billingAccounts/*', 'folders/*', 'organizations/*')),
    ],
  },
  'google-bucket-project': {
    misses: 'some',
    reason: 'it does not show which project its bucket is in, and so no feed can vouch for it',
    objects: [
      gcp('container', 'Registry'),
      gcp('storage', 'BucketACL BucketAccessControl BucketIAM* Default* Notification'),
    ],
  },
  'google-result-of-a-call': {
    misses: 'most',
    reason: 'it holds the result of one call, and no event concerns it afterwards',
    objects: [gcp('cloudplatform', 'ProjectDefaultServiceAccounts'), gcp('kms', 'SecretCiphertext')],
  },
  'google-maintains': {
    misses: 'some',
    reason: 'Google upgrades, repairs or resizes it',
    objects: [
      ...everyKindOf('composer container datafusion memcache memorystore redis'),
      gcp('alloydb', 'Cluster Instance'),
      gcp('cloudfunctions*', 'Function'),
      gcp('compute', '*InstanceGroupManager NodeGroup'),
      gcp('sql', 'DatabaseInstance'),
    ],
  },
  'google-renews': {
    misses: 'some',
    reason: 'Google renews or rotates it on a schedule',
    objects: [
      gcp('certificatemanager', 'Certificate'),
      gcp('compute', 'ManagedSSLCertificate'),
      gcp('kms', 'CryptoKey', has('rotationPeriod')),
      gcp('logging', 'ProjectBucketConfig', has('cmekSettings.kmsKeyName')),
      gcp('secretmanager', 'Secret', has('rotation')),
    ],
  },
  'google-expires': {
    misses: 'some',
    reason: 'it, or the resource that it belongs to, can expire or be ended by Google',
    objects: [
      gcp('alloydb', 'Backup'),
      gcp('cloudplatform', 'ServiceAccountKey'),
      ...withAny(
        'compute',
        'Instance InstanceFromTemplate',
        'scheduling.maxRunDuration scheduling.preemptible scheduling.terminationTime',
      ),
      gcp('compute', 'Instance InstanceFromTemplate', isOtherThan('scheduling.provisioningModel', 'STANDARD')),
      gcp('compute', 'Reservation'),
      gcp('dataproc', 'Cluster'),
      gcp('kms', 'CryptoKey', isOtherThan('primary.state', 'ENABLED', 'DISABLED', 'DESTROYED')),
      gcp('kms', 'CryptoKeyVersion', isOtherThan('state', 'ENABLED', 'DISABLED', 'DESTROYED')),
      gcp('kms', 'KeyRingImportJob'),
      gcp('privateca', 'Certificate CertificateAuthority'),
      // A subscription that is idle for 31 days is deleted, unless it has a policy with an empty `ttl`.
      gcp('pubsub', 'Subscription', lacks('expirationPolicy')),
      gcp('pubsub', 'Subscription', has('expirationPolicy.ttl')),
      gcp('pubsub', 'SubscriptionIAMMember'),
      ...withAny('secretmanager', 'Secret', 'expireTime ttl'),
      gcp('secretmanager', 'SecretIAMMember SecretVersion'),
      gcp('sql', 'SSLCert'),
    ],
  },
  'google-waits': {
    misses: 'some',
    reason: 'its state depends on a carrier, a domain or the other end of a connection',
    objects: [
      gcp('cloudrun', 'DomainMapping'),
      gcp('compute', '*ForwardingRule', has('pscConnectionId')),
      gcp('compute', 'InterconnectAttachment NetworkPeering* ServiceAttachment VPNTunnel'),
      gcp('pubsub', 'Subscription', has('cloudStorageConfig')),
      gcp('servicenetworking', 'Connection'),
    ],
  },
  'follows-job': {
    ...COMMON_GAPS['follows-job'],
    objects: [gcp('bigquery', 'Job'), gcp('cloudrun', 'Service V2*'), gcp('dataflow', 'Job'), gcp('dataproc', 'Job')],
  },
  'google-through-another': {
    misses: 'some',
    reason: 'it changes or ends with another resource, whose entry does not name it',
    objects: [
      // Turning one service off can turn off those that depend on it.
      gcp('cloudplatform', 'ProjectService'),
      gcp('cloudscheduler', 'Job', has('appEngineHttpTarget')),
      // An instance takes its disks along, and an address shows what uses it.
      gcp('compute', 'Address Disk* RegionDisk* InstanceGroupNamedPort PacketMirroring RouterInterface RouterPeer'),
      ...withAny('compute', 'NetworkFirewallPolicyRule', 'match.srcSecureTags targetSecureTags'),
      gcp('compute', 'RegionNetworkEndpoint', has('instance')),
      ...withAny('compute', 'Route', 'nextHopIlb nextHopInstance nextHopIp nextHopVpnTunnel'),
      ...withAny('bigquery', 'Dataset', 'access.dataset access.routine access.view'),
      ...withAny('bigquery', 'DatasetAccess', 'dataset routine view'),
      ...withAny('dns', 'ManagedZone', 'peeringConfig privateVisibilityConfig.gkeClusters'),
      gcp('logging', 'ProjectSink', is('id', '*/sinks/_Default')),
    ],
  },
  'google-unsampled': {
    misses: 'some',
    reason: 'no public audit log entry shows how such a resource is named, so its changes may wake nothing',
    objects: [
      ...everyKindOf(`activedirectory alloydb apigee beyondcorp bigtable binaryauthorization certificatemanager cloud
        cloudbuild cloudquotas cloudtasks containeranalysis containerattached containeraws containerazure datacatalog
        datalossprevention dataplex dataproc datastream developerconnect dialogflowcx documentai essentialcontacts
        eventarc filestore firebaserules firestore gemini gke gkehub healthcare iap identityplatform mlengine modelarmor
        monitoring networkconnectivity networkmanagement networksecurity networkservices notebooks orgpolicy osconfig
        privateca sourcerepo spanner sql storagetransfer vertexai vpcaccess workflows`),
      gcp('appengine', 'Application* Service* Standard*'),
      gcp('bigquery', 'AnalyticsHub* Connection DataTransferConfig Reservation*'),
      gcp('cloudplatform', 'ServiceNetworkingPeeredDNSDomain'),
      gcp('dns', 'ManagedZoneIAMMember ResponsePolicy*'),
      gcp('pubsub', 'Lite*'),
      gcp('storage', 'HMACKey'),
    ],
  },
  'google-project-number': {
    misses: 'some',
    reason: 'it has only the number of its project, and so no feed can vouch for it; give it the id',
    objects: [
      gcp('*', '*', { field: 'id', holds: (ids) => ids.some(isNumbered) }),
      // An id such as a bucket's has no project in it.
      gcp('*', '*', isOtherThan('id', '*projects/*'), {
        field: 'project',
        holds: (projects) => projects.length > 0 && projects.every(isNumbered),
      }),
    ],
  },
  'google-principal': {
    misses: 'some',
    reason: "it names a user, a group or a default service account, whose deletion is not in its project's log",
    objects: [
      gcp('*', '*IAMMember', isOtherThan('member', ...TRACKED_MEMBERS)),
      gcp('*', '*IAMBinding', isOtherThan('members', ...TRACKED_MEMBERS)),
      gcp('*', '*IAMPolicy'),
      ...withAny('bigquery', 'Dataset', 'access.groupByEmail access.iamMember'),
      gcp('bigquery', 'Dataset', isOtherThan('access.userByEmail', ...TRACKED_ACCOUNTS)),
      ...withAny('bigquery', 'DatasetAccess', 'groupByEmail iamMember'),
      gcp('bigquery', 'DatasetAccess', isOtherThan('userByEmail', ...TRACKED_ACCOUNTS)),
    ],
  },
  'google-custom-role': {
    misses: 'some',
    reason: 'it grants a custom role, and Google removes such grants weeks after the role is deleted',
    objects: [
      gcp('*', '*IAMMember *IAMBinding', is('role', ...CUSTOM_ROLES)),
      gcp('bigquery', 'Dataset', is('access.role', ...CUSTOM_ROLES)),
      gcp('bigquery', 'DatasetAccess', is('role', ...CUSTOM_ROLES)),
    ],
  },
};
