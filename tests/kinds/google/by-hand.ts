/**
 * The resources whose Go code has no template to read, since it calls a client library. Each entry is model-written from
 * that code. `path` is what it writes, and `id` is Terraform's id if that is another text.
 */
interface Entry {
  readonly api?: string;
  readonly path?: string;
  readonly id?: string;
  /** Fields that neither the path nor the id gives. */
  readonly fields?: Record<string, string>;
}

const PROJECT = 'projects/{project}';
const LOCATION = `${PROJECT}/locations/{location}`;
const SQL = `${PROJECT}/instances/{instance}`;
const NETWORK = `${PROJECT}/global/networks/{network}`;
const INSTANCE = `${PROJECT}/zones/{zone}/instances/{instance}`;
const SERVICE_ACCOUNT = `${PROJECT}/serviceAccounts/{email}`;

const at = (path: string, id = '{self}', more: Entry = {}): Entry => ({ path, id, ...more });
const ofProject = (api: string, id = '{project}'): Entry => at(PROJECT, id, { api });
const MANAGER = { api: 'cloudresourcemanager' };

export const BY_HAND: Record<string, Entry> = {
  'AccessLevelCondition.accesscontextmanager': at('accessPolicies/{policy}/accessLevels/{level}'),
  'ServicePerimeterResource.accesscontextmanager': at(
    'accessPolicies/{policy}/servicePerimeters/{perimeter}',
    '{self}/projects/7',
    { fields: { perimeterName: '{self}' } },
  ),
  'KeystoresAliasesKeyCertFile.apigee': at(
    'organizations/{org}/environments/{env}/keystores/{store}/aliases/{alias}',
    '{self}',
    { api: 'apigee' },
  ),
  'Application.appengine': at('apps/{project}', '{project}'),
  'GarbageCollectionPolicy.bigtable': at(`${PROJECT}/instances/{instanceName}/tables/{table}`, 'versions() > 1'),
  'Function.cloudfunctions': at(`${PROJECT}/locations/{region}/functions/{name}`),
  'Folder.cloudplatform': at('folders/{folderId}'),
  'FolderIAMMember.cloudplatform': at('folders/{folder}', '{self}', MANAGER),
  'OrganizationIAMAuditConfig.cloudplatform': at('organizations/{orgId}', '{orgId}', MANAGER),
  'OrganizationIAMCustomRole.cloudplatform': at('organizations/{orgId}/roles/{roleId}'),
  'OrganizationIAMMember.cloudplatform': at('organizations/{orgId}', '{orgId}', MANAGER),
  'Project.cloudplatform': ofProject('cloudresourcemanager', '{self}'),
  'ProjectIAMAuditConfig.cloudplatform': ofProject('cloudresourcemanager'),
  'ProjectIAMMember.cloudplatform': ofProject('cloudresourcemanager'),
  'ProjectService.cloudplatform': at(`${PROJECT}/services/{service}`, '{project}/{service}', { api: 'serviceusage' }),
  'ProjectUsageExportBucket.cloudplatform': ofProject('compute'),
  'ServiceAccountIAMMember.cloudplatform': at(SERVICE_ACCOUNT, '{self}', { api: 'iam' }),
  'ServiceAccountKey.cloudplatform': at(`${SERVICE_ACCOUNT}/keys/{key}`),
  'DomainMapping.cloudrun': at(
    `${LOCATION}/domainmappings/{name}`,
    'locations/{location}/namespaces/{project}/domainmappings/{name}',
  ),
  'Service.cloudrun': at(`${LOCATION}/services/{name}`, 'locations/{location}/namespaces/{project}/services/{name}'),
  'AttachedDisk.compute': at(INSTANCE, '{self}/{disk}'),
  'InstanceFromTemplate.compute': at(INSTANCE),
  'NetworkPeering.compute': at(`${PROJECT}/global/networks/{networkName}`, '{networkName}/{name}', {
    fields: { network: '{self}' },
  }),
  'ProjectDefaultNetworkTier.compute': ofProject('compute'),
  'ProjectMetadata.compute': ofProject('compute'),
  'ProjectMetadataItem.compute': ofProject('compute', '{key}'),
  'SharedVPCHostProject.compute': ofProject('compute'),
  'SharedVPCServiceProject.compute': at('projects/{hostProject}', '{hostProject}/{serviceProject}'),
  'Cluster.container': at(`${LOCATION}/clusters/{name}`),
  'Registry.container': at('b/{bucket}', '{bucket}', { api: 'storage' }),
  'Job.dataflow': at(`${PROJECT}/locations/{region}/jobs/{jobId}`, '{jobId}'),
  'Cluster.dataproc': at(`${PROJECT}/regions/{region}/clusters/{name}`),
  'Job.dataproc': at(`${PROJECT}/regions/{region}/jobs/{job}`),
  'WorkflowTemplate.dataproc': at(`${LOCATION}/workflowTemplates/{name}`, '{self}', { api: 'dataproc' }),
  'Release.firebaserules': at(`${PROJECT}/releases/{name}`, '{self}', { api: 'firebaserules' }),
  'Ruleset.firebaserules': at(`${PROJECT}/rulesets/{name}`, '{self}', { api: 'firebaserules' }),
  'DatasetIAMMember.healthcare': at(`${LOCATION}/datasets/{dataset}`),
  'CryptoKeyIAMMember.kms': at(`${LOCATION}/keyRings/{ring}/cryptoKeys/{key}`),
  'KeyRingIAMMember.kms': at(`${LOCATION}/keyRings/{ring}`),
  'FolderBucketConfig.logging': at('folders/{folder}/locations/{location}/buckets/{bucketId}'),
  'FolderExclusion.logging': at('folders/{folder}/exclusions/{name}'),
  'FolderSink.logging': at('folders/{folder}/sinks/{name}'),
  'ProjectBucketConfig.logging': at(`${LOCATION}/buckets/{bucketId}`),
  'ProjectExclusion.logging': at(`${PROJECT}/exclusions/{name}`),
  'ProjectSink.logging': at(`${PROJECT}/sinks/{name}`),
  'CustomService.monitoring': at(`${PROJECT}/services/{serviceId}`),
  'Service.monitoring': at(`${PROJECT}/services/{serviceId}`),
  'SLO.monitoring': at(`${PROJECT}/services/{service}/serviceLevelObjectives/{sloId}`),
  'SubscriptionIAMMember.pubsub': at(`${PROJECT}/subscriptions/{subscription}`),
  'SecretVersion.secretmanager': at(
    `${PROJECT}/secrets/{secretId}/versions/{version}`,
    'projects/{number}/secrets/{secretId}/versions/{version}',
  ),
  'Connection.servicenetworking': at(NETWORK, '{network}:servicenetworking.googleapis.com', {
    api: 'compute',
    fields: { network: '{self}' },
  }),
  'DatabaseIAMMember.spanner': at(`${SQL}/databases/{database}`, '{project}/{instance}/{database}'),
  'InstanceIAMMember.spanner': at(SQL, '{project}/{instance}'),
  'DatabaseInstance.sql': at(SQL, '{instance}'),
  'SSLCert.sql': at(`${SQL}/sslCerts/{fingerprint}`),
  'User.sql': at(`${SQL}/users`, '{name}//{instance}'),
  'Bucket.storage': at('b/{bucket}', '{bucket}'),
  'BucketACL.storage': at('b/{bucket}/acl/{entity}', '{bucket}-acl'),
  'BucketObject.storage': at('b/{bucket}/o/{name}', '{bucket}-{name}'),
  'DefaultObjectACL.storage': at('b/{bucket}/defaultObjectAcl/{entity}', '{bucket}'),
  'Notification.storage': at(
    'b/{bucket}/notificationConfigs/{notificationId}',
    '{bucket}/notificationConfigs/{notificationId}',
    { api: 'storage' },
  ),
  'ObjectACL.storage': at('b/{bucket}/o/{object}/acl/{entity}', '{object}-acl'),
  'Job.storagetransfer': at('transferJobs/{job}', '{project}/transferJobs/{job}'),
  'LocationTagBinding.tags': at('tagBindings/{binding}', '{location}/{self}', { fields: { name: '{self}' } }),
};
