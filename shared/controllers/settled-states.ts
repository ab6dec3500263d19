/**
 * The built-in assertions, for kinds whose state moves by itself after the call that CloudTrail reports. A state counts
 * as settled if the cloud will not leave it by itself, so failures and `stopped` are among them. A wait that can outlast
 * the checks also needs an event rule, or an entry in its cloud's gaps/waits.ts.
 */
import type { Assertion } from '../config/delivery.ts';

/** For each `Kind.service`, the field that holds its state and the values that are settled, in any letter case. */
type SettledStates = Readonly<Record<string, readonly [field: string, states: readonly string[]]>>;

const RDS = ['available', 'stopped', 'failed', 'storage-optimization', 'storage-full', 'incompatible-parameters'];
const SNAPSHOT = ['available', 'failed'];
const CACHE = ['available', 'snapshotting', 'create-failed'];
const ACTIVE = ['ACTIVE', 'FAILED', 'CREATE_FAILED', 'UPDATE_FAILED', 'DELETE_FAILED'];
const EKS = [...ACTIVE, 'DEGRADED'];
const INSTANCE = ['running', 'stopped', 'terminated'];
const TABLE = ['ACTIVE', 'ARCHIVED'];
const CERTIFICATE = ['ISSUED', 'INACTIVE', 'EXPIRED', 'VALIDATION_TIMED_OUT', 'REVOKED', 'FAILED'];
const PEERING = ['active', 'rejected', 'failed', 'expired', 'deleted'];
const ATTACHMENT = ['available', 'rejected', 'failed', 'deleted'];
const FLINK = ['READY', 'RUNNING', 'ROLLED_BACK'];

const UPJET: SettledStates = {
  'Certificate.acm': ['status', CERTIFICATE],
  'Deployment.appconfig': ['state', ['COMPLETE', 'ROLLED_BACK', 'REVERTED']],
  'Environment.appconfig': [
    'state',
    ['READY_FOR_DEPLOYMENT', 'ReadyForDeployment', 'ROLLED_BACK', 'RolledBack', 'REVERTED'],
  ],
  'Service.apprunner': ['status', ['RUNNING', 'PAUSED', 'CREATE_FAILED', 'DELETE_FAILED', 'DELETED']],
  'Fleet.appstream': ['state', ['RUNNING', 'STOPPED']],
  'ImageBuilder.appstream': ['state', ['RUNNING', 'STOPPED', 'FAILED']],
  'Framework.backup': ['deploymentStatus', ['COMPLETED', 'FAILED']],
  'ReportPlan.backup': ['deploymentStatus', ['COMPLETED']],
  'ComputeEnvironment.batch': ['status', ['VALID', 'INVALID', 'DELETED']],
  'Guardrail.bedrock': ['status', ['READY', 'FAILED']],
  'Distribution.cloudfront': ['status', ['Deployed']],
  'Instance.connect': ['status', ['ACTIVE', 'CREATION_FAILED']],
  'Vocabulary.connect': ['state', ['ACTIVE', 'CREATION_FAILED']],
  'ClusterSnapshot.docdb': ['status', SNAPSHOT],
  'GlobalCluster.docdb': ['status', RDS],
  'Instance.ec2': ['instanceState', INSTANCE],
  'NetworkInsightsAnalysis.ec2': ['status', ['succeeded', 'failed']],
  'NetworkInterfaceAttachment.ec2': ['status', ['attached', 'detached']],
  'TransitGatewayPeeringAttachment.ec2': ['state', ATTACHMENT],
  'TransitGatewayPolicyTable.ec2': ['state', ['available', 'deleted']],
  'VPCEndpoint.ec2': ['state', ['available', 'rejected', 'failed', 'expired']],
  'VPCEndpointConnectionAccepter.ec2': ['vpcEndpointState', ['available', 'rejected', 'failed', 'expired']],
  'VPCEndpointService.ec2': ['state', ['Available', 'Failed', 'Deleted']],
  'VPCIpamPool.ec2': ['state', ['create', 'modify', 'isolate'].flatMap((did) => [`${did}-complete`, `${did}-failed`])],
  'VPCPeeringConnection.ec2': ['acceptStatus', PEERING],
  'VPCPeeringConnectionAccepter.ec2': ['acceptStatus', PEERING],
  'Cluster.eks': ['status', EKS],
  'FargateProfile.eks': ['status', EKS],
  'IdentityProviderConfig.eks': ['status', EKS],
  'NodeGroup.eks': ['status', EKS],
  'ServerlessCache.elasticache': ['status', CACHE],
  'RecordingConfiguration.ivs': ['state', ACTIVE],
  'CustomPlugin.kafkaconnect': ['state', ACTIVE],
  'DataSource.kendra': ['status', ACTIVE],
  'Experience.kendra': ['status', ACTIVE],
  'Index.kendra': ['status', ACTIVE],
  'QuerySuggestionsBlockList.kendra': ['status', [...ACTIVE, 'ACTIVE_BUT_UPDATE_FAILED']],
  'Thesaurus.kendra': ['status', [...ACTIVE, 'ACTIVE_BUT_UPDATE_FAILED']],
  'Application.kinesisanalytics': ['status', FLINK],
  'Application.kinesisanalyticsv2': ['status', FLINK],
  'EventSourceMapping.lambda': ['state', ['Enabled', 'Disabled']],
  'Bot.lexmodels': ['status', ['READY', 'NOT_BUILT', 'FAILED']],
  'ContainerService.lightsail': ['state', ['READY', 'RUNNING', 'DISABLED']],
  'MultiRegionCluster.memorydb': ['status', CACHE],
  'Environment.mwaa': ['status', ['AVAILABLE', 'UNAVAILABLE', 'CREATE_FAILED', 'UPDATE_FAILED', 'DELETED']],
  'ClusterSnapshot.neptune': ['status', SNAPSHOT],
  'GlobalCluster.neptune': ['status', RDS],
  'AttachmentAccepter.networkmanager': ['state', ATTACHMENT],
  'ConnectAttachment.networkmanager': ['state', ATTACHMENT],
  'CoreNetwork.networkmanager': ['state', ['AVAILABLE']],
  'VPCAttachment.networkmanager': ['state', ATTACHMENT],
  'ClusterSnapshot.rds': ['status', SNAPSHOT],
  'Instance.rds': ['status', RDS],
  'Snapshot.rds': ['status', SNAPSHOT],
  'Association.route53profiles': ['status', ['COMPLETE', 'FAILED', 'DELETED']],
  'Profile.route53profiles': ['status', ['COMPLETE', 'FAILED', 'DELETED']],
  'ResourceAssociation.route53profiles': ['status', ['COMPLETE', 'FAILED', 'DELETED']],
  '*.route53recoverycontrolconfig': ['status', ['DEPLOYED']],
  'DNSSECConfig.route53resolver': ['validationStatus', ['ENABLED', 'DISABLED', 'USE_LOCAL_RESOURCE_SETTING']],
  'MultiRegionAccessPoint.s3control': ['status', ['READY', 'PARTIALLY_CREATED', 'PARTIALLY_DELETED']],
  'EmailIdentity.sesv2': ['verificationStatus', ['SUCCESS', 'FAILED', 'NOT_STARTED']],
  'SigningJob.signer': ['status', ['Succeeded', 'Failed']],
  'TopicSubscription.sns': ['pendingConfirmation', ['false']],
  'Document.ssm': ['status', ACTIVE],
  'ResourceGateway.vpclattice': ['status', ACTIVE],
  'Service.vpclattice': ['status', ACTIVE],
  'ServiceNetworkServiceAssociation.vpclattice': ['status', ACTIVE],
  'ServiceNetworkVPCAssociation.vpclattice': ['status', ACTIVE],
  'TargetGroup.vpclattice': ['status', ACTIVE],
};

/** These report no state of their own, so Ready is all there is to go by. */
const UPJET_BY_READY = ['ReplicationGroup.elasticache', 'Cluster.elasticache', 'Cluster.rds', 'ClusterInstance.rds'];

/** provider-aws sets Ready from the state, so these are only the kinds for which Ready would mislead. */
const PROVIDER_AWS: SettledStates = {
  // These are never Ready in some states that last, and would be checked until the time bound.
  'Certificate.acm': ['status', CERTIFICATE],
  'Instance.ec2': ['state', INSTANCE],
  'Volume.ec2': ['state', ['available', 'in-use', 'error', 'deleted']],
  // These stay Ready while a change is under way.
  'Cluster.dax': ['status', ['available']],
  'RDSInstance.database': ['dbInstanceStatus', RDS],
  'Table.dynamodb': ['tableStatus', TABLE],
  'Addon.eks': ['status', EKS],
  'Function.lambda': ['lastUpdateStatus', ['Successful', 'Failed']],
  'DBCluster.rds': ['status', RDS],
  'DBInstance.rds': ['dbInstanceStatus', RDS],
};

/** ACK looks again by itself while an object is not synced. So these start no checks, and only hold nudges back meanwhile. */
const ACK: SettledStates = {
  'Table.dynamodb': ['tableStatus', TABLE],
  'Addon.eks': ['status', EKS],
  'Cluster.eks': ['status', EKS],
  'Nodegroup.eks': ['status', EKS],
  'CacheCluster.elasticache': ['cacheClusterStatus', CACHE],
  'ReplicationGroup.elasticache': ['status', CACHE],
  'ServerlessCache.elasticache': ['status', CACHE],
  'DBCluster.rds': ['status', RDS],
  'DBInstance.rds': ['dbInstanceStatus', RDS],
};

const byState = (kinds: SettledStates, groupEnd: string, parent: string): Assertion[] =>
  Object.entries(kinds).map(([kind, [field, states]]) => ({
    kind: `${kind}.${groupEnd}`,
    assert: { field: `${parent}.${field}`, in: [...states] },
  }));

const byReady = (kind: string): Assertion => ({ kind, assert: { condition: 'Ready' } });

/** The first that fits a kind applies. `aws*.upbound.io` takes in the cluster-scoped groups and the namespaced ones. */
export const BUILT_IN_ASSERTIONS: readonly Assertion[] = [
  ...byState(UPJET, 'aws*.upbound.io', 'status.atProvider'),
  ...UPJET_BY_READY.map((kind) => byReady(`${kind}.aws*.upbound.io`)),
  ...byState(PROVIDER_AWS, 'aws.crossplane.io', 'status.atProvider'),
  byReady('*.aws.crossplane.io'),
  ...byState(ACK, 'services.k8s.aws', 'status'),
];
