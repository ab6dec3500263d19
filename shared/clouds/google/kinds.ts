/** By default an object's id is taken for its resource's relative name. These kinds of provider-upjet-gcp need more. */

/** Kinds of provider-upjet-gcp, cluster-scoped and namespaced. */
export const upjetGcp = (group: string, kinds: string): string[] =>
  kinds.split(/\s+/).map((kind) => `${kind}.${group}.gcp.*upbound.io`);

/**
 * Each text is a template of a name, without its project. A placeholder is a field of the resource, or `{last}` for the
 * last step of the id. One that starts a template must hold a whole name, and any other gives its last step. Where a
 * template starts with a service and a colon, the name is in that service.
 */
export interface KindFacts {
  readonly kind: readonly string[];
  /** Its service, if that is not its API group's. */
  readonly api?: string;
  /** Its name, or that of the resource which it is a part of. The first that can be filled counts, and then the id. */
  readonly name?: readonly string[];
  /** Other names that an entry may have for the same resource. */
  readonly aliases?: readonly string[];
  /** The observed fields that may hold its number, which a call can give in place of its short name. */
  readonly numbers?: readonly string[];
  /** Other names whose changes it shows. `{self}`, `{collection}` and `{parent}` are its own name and those above it. */
  readonly shows?: readonly string[];
  /** Resources that it does not lie in, and whose deletion changes it all the same. */
  readonly links?: readonly string[];
  /** Whether it shows the IAM policy of its resource, as an access list does. */
  readonly showsPolicy?: true;
}

/** The name of a setting of the whole project. */
const PROJECT = '';

const named = (group: string, kinds: string, ...name: string[]): KindFacts => ({ kind: upjetGcp(group, kinds), name });

const servedBy = (api: string, group: string, kinds: string): KindFacts => ({ kind: upjetGcp(group, kinds), api });

const SERVICES: readonly KindFacts[] = [
  servedBy('analyticshub', 'bigquery', 'AnalyticsHub*'),
  servedBy('bigqueryconnection', 'bigquery', 'Connection'),
  servedBy('bigquerydatatransfer', 'bigquery', 'DataTransferConfig'),
  servedBy('bigqueryreservation', 'bigquery', 'Reservation*'),
  servedBy('compute', 'cloudplatform', 'ProjectUsageExportBucket'),
  servedBy('iam', 'cloudplatform', '*IAMCustomRole ProjectDefaultServiceAccounts ServiceAccount*'),
  servedBy('metastore', 'dataproc', 'MetastoreService'),
  servedBy('pubsublite', 'pubsub', 'Lite*'),
  servedBy('servicenetworking', 'cloudplatform', 'ServiceNetworkingPeeredDNSDomain'),
  servedBy('serviceusage', 'cloudplatform', 'ProjectService'),
  servedBy('storage', 'container', 'Registry'),
];

/** An id is Terraform's after a creation, and may be upjet's own spelling after an import, so these go by the fields. */
const NAMES: readonly KindFacts[] = [
  named('accesscontextmanager', 'AccessPolicy', 'accessPolicies/{last}'),
  named('accesscontextmanager', 'ServicePerimeterResource', '{perimeterName}'),
  named('alloydb', 'Backup', 'locations/{location}/backups/{last}'),
  named('alloydb', 'Instance', '{cluster}/instances/{last}'),
  named('apigee', 'SyncAuthorization', 'organizations/{name}'),
  named('appengine', 'Application*', PROJECT),
  named('bigquery', 'DatasetIAM*', 'datasets/{datasetId}'),
  named(
    'bigquery',
    'ReservationAssignment',
    '{reservation}/assignments/{last}',
    'locations/{location}/reservations/{reservation}/assignments/{last}',
  ),
  named('bigquery', 'Routine', 'datasets/{datasetId}/routines/{last}'),
  named('bigquery', 'Table', 'datasets/{datasetId}/tables/{last}'),
  named('bigtable', 'GarbageCollectionPolicy TableIAM*', 'instances/{instanceName}/tables/{table}'),
  named('binaryauthorization', 'Policy', 'policy'),
  named('cloudfunctions', 'Function', 'locations/{region}/functions/{last}'),
  named('cloudplatform', 'FolderIAM*', 'folders/{folder}'),
  named('cloudplatform', 'OrganizationIAMAuditConfig OrganizationIAMMember', 'organizations/{orgId}'),
  named('cloudplatform', 'ProjectIAMAuditConfig ProjectIAMMember ProjectUsageExportBucket', PROJECT),
  named('cloudplatform', 'ProjectService', 'services/{last}'),
  named('cloudplatform', 'ServiceNetworkingPeeredDNSDomain', 'networks/{network}/peeredDnsDomains/{last}'),
  named('cloudrun', 'DomainMapping', 'locations/{location}/domainmappings/{last}'),
  named('cloudrun', 'Service', 'locations/{location}/services/{last}'),
  named('compute', 'DiskResourcePolicyAttachment', '{disk}', 'zones/{zone}/disks/{disk}'),
  named(
    'compute',
    'FirewallPolicyAssociation FirewallPolicyRule',
    'locations/global/firewallPolicies/{firewallPolicy}',
  ),
  named('compute', 'GlobalNetworkEndpoint', 'networkEndpointGroups/{globalNetworkEndpointGroup}'),
  named('compute', 'InstanceGroupNamedPort', '{group}', 'zones/{zone}/instanceGroups/{group}'),
  named(
    'compute',
    'NetworkEndpoint',
    '{networkEndpointGroup}',
    'zones/{zone}/networkEndpointGroups/{networkEndpointGroup}',
  ),
  named('compute', 'NetworkFirewallPolicyAssociation NetworkFirewallPolicyRule', 'firewallPolicies/{firewallPolicy}'),
  named('compute', 'NetworkPeering*', 'networks/{network}'),
  named('compute', 'PerInstanceConfig', 'zones/{zone}/instanceGroupManagers/{instanceGroupManager}'),
  named('compute', 'Project* SharedVPCHostProject', PROJECT),
  named('compute', 'RegionDiskResourcePolicyAttachment', '{disk}', 'regions/{region}/disks/{disk}'),
  named('compute', 'RegionNetworkEndpoint', 'regions/{region}/networkEndpointGroups/{regionNetworkEndpointGroup}'),
  named('compute', 'RegionNetworkFirewallPolicyAssociation', 'regions/{region}/firewallPolicies/{firewallPolicy}'),
  named('compute', 'RegionPerInstanceConfig', 'regions/{region}/instanceGroupManagers/{regionInstanceGroupManager}'),
  named('compute', 'RouterInterface RouterNAT RouterPeer', '{router}', 'regions/{region}/routers/{router}'),
  named('compute', 'SharedVPCServiceProject', 'projects/{hostProject}'),
  named(
    'container',
    'NodePool',
    '{cluster}/nodePools/{last}',
    'locations/{location}/clusters/{cluster}/nodePools/{last}',
  ),
  named('container', 'Registry', 'buckets/{last}'),
  named('containeraws', 'NodePool', 'locations/{location}/awsClusters/{cluster}/awsNodePools/{last}'),
  named('containerazure', 'NodePool', 'locations/{location}/azureClusters/{cluster}/azureNodePools/{last}'),
  named('dataflow', 'Job', 'locations/{region}/jobs/{last}'),
  named('iap', 'TunnelIAMMember', 'iap_tunnel'),
  named('kms', 'SecretCiphertext', '{cryptoKey}'),
  named('logging', 'LogView', '{bucket}/views/{last}'),
  named('logging', 'Metric', 'metrics/{id}'),
  named('servicenetworking', 'Connection', 'compute:networks/{network}'),
  named('sourcerepo', 'Repository', 'repos/{externalName}'),
  named('spanner', 'BackupSchedule', 'instances/{instance}/databases/{database}/backupSchedules/{last}'),
  named('spanner', 'Database', 'instances/{instance}/databases/{last}'),
  named('spanner', 'DatabaseIAMMember', 'instances/{instance}/databases/{database}'),
  named('spanner', 'Instance', 'instances/{last}'),
  named('spanner', 'InstanceIAMMember', 'instances/{instance}'),
  named('sql', 'DatabaseInstance', 'instances/{last}'),
  named('sql', 'SSLCert', 'instances/{instance}/sslCerts'),
  named('sql', 'User', 'instances/{instance}/users'),
  named('storage', 'Bucket', 'buckets/{last}'),
  named('storage', 'BucketACL BucketAccessControl DefaultObject* Notification', 'buckets/{bucket}'),
  named('storage', 'BucketObject', 'buckets/{bucket}/objects/{name}'),
  named('storage', 'ManagedFolder', 'buckets/{bucket}/managedFolders/{name}'),
  named('storage', 'ObjectACL ObjectAccessControl', 'buckets/{bucket}/objects/{object}'),
  named('storagetransfer', 'Job', 'transferJobs/{last}'),
  named('tags', 'LocationTagBinding', '{name}'),
];

const COMPUTE_NUMBERS =
  `addressId certificateId diskId firewallPolicyId forwardingRuleId gatewayId generatedId healthCheckId
  instanceGroupManagerId instanceId mapId networkFirewallPolicyId networkId numericId policyId proxyId
  regionNetworkFirewallPolicyId selfLinkWithId snapshotId subnetworkId tunnelId`.split(/\s+/);

const RELATIVES: readonly KindFacts[] = [
  // A dataset's policy is its list of access, which a write of the dataset replaces.
  { kind: upjetGcp('bigquery', 'DatasetIAM*'), shows: ['{self}'] },
  {
    kind: upjetGcp('bigquery', 'Dataset DatasetAccess'),
    showsPolicy: true,
    links: ['{access.userByEmail}', '{userByEmail}'],
  },
  { kind: upjetGcp('bigtable', 'Instance'), shows: ['{self}/clusters'] },
  { kind: upjetGcp('cloudfunctions2', 'Function'), shows: ['run:{serviceConfig.service}'] },
  { kind: upjetGcp('cloudplatform', 'Project'), shows: ['cloudbilling:{self}'] },
  { kind: upjetGcp('cloudplatform', 'ServiceAccount'), aliases: ['serviceAccounts/{uniqueId}'] },
  { kind: upjetGcp('compute', '*'), numbers: COMPUTE_NUMBERS },
  { kind: upjetGcp('compute', 'Address Disk RegionDisk'), links: ['{users}'] },
  { kind: upjetGcp('compute', 'Instance InstanceFromTemplate'), shows: ['{bootDisk.source}'] },
  { kind: upjetGcp('compute', 'InstanceGroup'), links: ['{instances}'] },
  { kind: upjetGcp('compute', '*InstanceGroupManager'), shows: ['{instanceGroup}'] },
  { kind: upjetGcp('compute', '*NetworkFirewallPolicyAssociation'), links: ['{attachmentTarget}'] },
  { kind: upjetGcp('compute', 'NetworkEndpoint'), links: ['zones/{zone}/instances/{instance}'] },
  { kind: upjetGcp('compute', 'NetworkPeering'), shows: ['{peerNetwork}'] },
  { kind: upjetGcp('compute', 'Route Subnetwork'), links: ['networks/{network}'] },
  { kind: upjetGcp('compute', 'SharedVPCServiceProject'), shows: ['projects/{serviceProject}'] },
  { kind: upjetGcp('container', 'Cluster'), shows: ['{self}/nodePools'] },
  { kind: upjetGcp('container', 'NodePool'), shows: ['{parent}'] },
  { kind: upjetGcp('dns', 'ManagedZone'), links: ['compute:networks/{privateVisibilityConfig.networks.networkUrl}'] },
  { kind: upjetGcp('dns', 'Policy ResponsePolicy'), links: ['compute:networks/{networks.networkUrl}'] },
  // An entry that does not say which member of a collection has changed names the collection.
  { kind: upjetGcp('dns', 'RecordSet'), shows: ['managedZones/{managedZone}/rrsets'] },
  {
    kind: [
      ...upjetGcp('accesscontextmanager', 'AccessLevel* ServicePerimeter*'),
      ...upjetGcp('appengine', 'FirewallRule'),
      ...upjetGcp('cloudplatform', 'ProjectService'),
      ...upjetGcp('dns', 'ResponsePolicyRule'),
      ...upjetGcp('sql', 'Database'),
    ],
    shows: ['{collection}'],
  },
  { kind: upjetGcp('iap', 'WebBackendServiceIAMMember'), aliases: ['{collection}'] },
  { kind: upjetGcp('kms', 'CryptoKey'), shows: ['{self}/cryptoKeyVersions'] },
  // A project's exclusions are those of this sink.
  { kind: upjetGcp('logging', 'ProjectExclusion'), shows: ['sinks/_Default'] },
  { kind: upjetGcp('pubsub', 'Subscription'), links: ['topics/{topic}'] },
  { kind: upjetGcp('pubsub', 'Topic'), links: ['schemas/{schemaSettings.schema}'] },
  { kind: upjetGcp('storage', 'Bucket *ACL *AccessControl'), showsPolicy: true },
  { kind: upjetGcp('storage', 'HMACKey'), links: ['{serviceAccountEmail}'] },
];

/** All the facts that fit a kind apply. */
export const KIND_FACTS: readonly KindFacts[] = [...SERVICES, ...NAMES, ...RELATIVES];
