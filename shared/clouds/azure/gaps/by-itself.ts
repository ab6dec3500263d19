/** Changes that Azure makes on its own, with no request to Resource Manager. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { has, is, type KnownGaps, lacks, of, unless } from '../../gap.ts';
import { upjetAzure } from '../objects.ts';

const AKS_POOL = upjetAzure('containerservice', 'KubernetesClusterNodePool');
const MYSQL = upjetAzure('dbformysql', 'FlexibleServer');
const POSTGRESQL = upjetAzure('dbforpostgresql', 'FlexibleServer');

export const BY_ITSELF: KnownGaps = {
  'upgrades-itself': {
    ...COMMON_GAPS['upgrades-itself'],
    objects: [
      of(upjetAzure('cognitiveservices', 'Deployment'), unless('versionUpgradeOption', 'NoAutoUpgrade')),
      of(upjetAzure('compute', 'VirtualMachineExtension'), is('automaticUpgradeEnabled', 'true')),
      of(upjetAzure('containerservice', 'KubernetesCluster')),
      of(upjetAzure('containerservice', 'KubernetesClusterExtension'), lacks('version')),
      // A pool does not show whether its cluster has an upgrade channel.
      of(AKS_POOL, has('orchestratorVersion')),
      of(upjetAzure('servicefabric', 'Cluster'), is('upgradeMode', 'Automatic')),
    ],
  },
  'storage-grows': {
    misses: 'some',
    reason: 'its storage grows by itself, and no event reports that',
    objects: [
      of(MYSQL, unless('storage.autoGrowEnabled', 'false')),
      of(POSTGRESQL, is('autoGrowEnabled', 'true')),
      of(upjetAzure('dbforpostgresql', 'Server'), unless('autoGrowEnabled', 'false')),
      of(
        upjetAzure('oracle', 'AutonomousDatabase', 'AutonomousDatabaseClone*'),
        is('autoScalingForStorageEnabled', 'true'),
      ),
    ],
  },
  'scales-itself': {
    ...COMMON_GAPS['scales-itself'],
    objects: [
      of(AKS_POOL, is('autoScalingEnabled', 'true')),
      // Older providers have another name for that switch. Only a pool that scales has a maximum.
      of(AKS_POOL, has('maxCount')),
      of(MYSQL, is('storage.ioScalingEnabled', 'true')),
      of(upjetAzure('eventhub', 'EventHubNamespace'), is('autoInflateEnabled', 'true')),
      of(
        upjetAzure('hdinsight', 'HadoopCluster', 'HBaseCluster', 'InteractiveQueryCluster', 'SparkCluster'),
        has('roles.workerNode.autoscale'),
      ),
      of(upjetAzure('kusto', 'Cluster'), has('optimizedAutoScale')),
      of(upjetAzure('web', 'AppServicePlan'), is('sku.tier', 'ElasticPremium')),
      of(upjetAzure('web', 'ServicePlan'), is('premiumPlanAutoScaleEnabled', 'true')),
      of(upjetAzure('web', 'ServicePlan'), is('skuName', 'EP*', 'WS*')),
    ],
  },
  'fails-over': {
    ...COMMON_GAPS['fails-over'],
    objects: [
      of([...MYSQL, ...POSTGRESQL], has('highAvailability.mode')),
      of(upjetAzure('cosmosdb', 'Account'), is('automaticFailoverEnabled', 'true')),
      of(upjetAzure('sql', 'MSSQL*FailoverGroup'), is('readWriteEndpointFailoverPolicy.mode', 'Automatic')),
    ],
  },
  evicted: {
    misses: 'some',
    reason: 'Azure evicts spot machines with no request to Resource Manager',
    objects: [
      of(upjetAzure('compute', '*VirtualMachine', '*VirtualMachineScaleSet'), is('priority', 'Spot')),
      of(AKS_POOL, is('priority', 'Spot')),
    ],
  },
  'key-rotates': {
    misses: 'some',
    reason: 'Azure moves it to each new version of its key, and no event reports that',
    objects: [
      of(upjetAzure('compute', 'DiskEncryptionSet'), is('autoKeyRotationEnabled', 'true')),
      of(upjetAzure('databricks', 'Workspace'), is('managedDiskCmkRotationToLatestVersionEnabled', 'true')),
      of(upjetAzure('sql', 'MSSQL*TransparentDataEncryption'), is('autoRotationEnabled', 'true')),
      of(upjetAzure('storagecache', 'HPCCache'), is('automaticallyRotateKeyToLatestEnabled', 'true')),
    ],
  },
  'certificate-renews': {
    misses: 'some',
    reason: 'Azure renews its certificate by itself, and no event reports that',
    objects: [
      of(upjetAzure('apimanagement', 'Certificate'), has('keyVaultSecretId')),
      of(upjetAzure('apimanagement', 'CustomDomain')),
      of(
        upjetAzure('apimanagement', 'Management'),
        is('hostnameConfiguration.proxy.certificateSource', 'KeyVault', 'Managed'),
      ),
      of(upjetAzure('appplatform', 'SpringCloudCertificate'), has('keyVaultCertificateId')),
      of(upjetAzure('certificateregistration', 'AppServiceCertificateOrder')),
      of(upjetAzure('containerapp', 'EnvironmentCertificate'), has('certificateKeyVault')),
      of(upjetAzure('web', 'AppServiceManagedCertificate', 'AppServiceCertificateBinding')),
    ],
  },
  'stops-itself': {
    ...COMMON_GAPS['stops-itself'],
    objects: [
      of(upjetAzure('eventgrid', 'DomainTopic')),
      of(upjetAzure('insights', 'MonitorScheduledQueryRulesAlert*')),
    ],
  },
  'dynamic-address': {
    misses: 'some',
    reason: 'its address changes when what uses it starts or stops, which does not wake it',
    objects: [of(upjetAzure('network', 'PublicIP'), is('allocationMethod', 'Dynamic'))],
  },
};
