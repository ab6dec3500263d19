/**
 * Changes that the cloud makes on its own, with no call and no notice that a rule reads. RDS is missing on purpose:
 * its events report upgrades, failovers and growing storage. That DocumentDB and Neptune send them too is not certain.
 */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { has, is, type KnownGaps, of } from '../../gap.ts';
import { ack, community, upjet } from '../kinds.ts';

export const BY_ITSELF: KnownGaps = {
  maintenance: {
    misses: 'some',
    reason: 'AWS upgrades it, replaces its nodes or applies deferred changes by itself, which wakes nothing',
    objects: [
      ...[upjet, community].map((kinds) => of(kinds('dax', 'Cluster'))),
      ...[upjet, community].map((kinds) => of(kinds('redshift', 'Cluster'))),
      ...[upjet, community].map((kinds) => of(kinds('mq', 'Broker', 'User'))),
      ...[upjet, community, ack].map((kinds) => of(kinds('kafka', 'Cluster'))),
      ...[upjet, community, ack].map((kinds) => of(kinds('mwaa', 'Environment'))),
      ...['docdb', 'neptune'].map((group) => of(upjet(group, 'Cluster', 'ClusterInstance'))),
      of(upjet('dms', 'ReplicationInstance')),
      of(upjet('elasticache', 'Cluster', '*ReplicationGroup', 'ServerlessCache')),
      of(upjet('elasticsearch', 'Domain')),
      of(upjet('memorydb', 'Cluster', 'MultiRegionCluster')),
      of(upjet('opensearch', 'Domain')),
      of(upjet('timestreaminfluxdb', '*')),
      of(community('cache', 'CacheCluster', 'ReplicationGroup')),
      of(community('docdb', 'DBCluster', 'DBInstance')),
      of(community('neptune', 'DBCluster')),
      of(community('opensearchservice', 'Domain')),
      of(ack('documentdb', 'DBCluster', 'DBInstance')),
      of(ack('elasticache', 'CacheCluster', 'ReplicationGroup', 'ServerlessCache')),
      of(ack('elasticsearchservice', 'ElasticsearchDomain')),
      of(ack('memorydb', 'Cluster')),
      of(ack('mq', 'Broker')),
      of(ack('opensearchservice', 'Domain')),
    ],
  },
  'upgrades-itself': {
    ...COMMON_GAPS['upgrades-itself'],
    objects: [
      ...[upjet, community, ack].map((kinds) => of(kinds('eks', 'Cluster'))),
      ...[upjet, ack].map((kinds) => of(kinds('eks', 'Capability'))),
    ],
  },
  'scales-itself': {
    ...COMMON_GAPS['scales-itself'],
    objects: [
      ...[upjet, community].map((kinds) => of(kinds('batch', 'ComputeEnvironment'))),
      of(upjet('appstream', 'Fleet')),
      of(upjet('budgets', 'Budget'), has('autoAdjustData')),
      of(upjet('ec2', 'Fleet')),
      of(upjet('ec2', 'NATGateway'), is('availabilityMode', 'regional')),
      of(upjet('kinesisanalytics*', 'Application')),
      of(community('cloudsearch', 'Domain')),
      ...[community, ack].map((kinds) =>
        of(kinds('kinesis', 'Stream'), is('streamModeDetails.streamMode', 'ON_DEMAND')),
      ),
    ],
  },
  'fails-over': {
    ...COMMON_GAPS['fails-over'],
    objects: [of(upjet('ec2', 'Host'), is('hostRecovery', 'on'))],
  },
  'stops-itself': {
    ...COMMON_GAPS['stops-itself'],
    objects: [
      of(upjet('appflow', 'Flow')),
      of(upjet('appstream', 'ImageBuilder')),
      of(upjet('dlm', 'LifecyclePolicy')),
      of(upjet('glue', 'CatalogTableOptimizer')),
      of(upjet('iot', 'TopicRuleDestination')),
      ...[upjet, ack].map((kinds) => of(kinds('lambda', 'EventSourceMapping'))),
      ...[upjet, ack].map((kinds) => of(kinds('sagemaker', 'App'))),
      ...[community, ack].map((kinds) => of(kinds('apigatewayv2', 'VPCLink'))),
      ...[community, ack].map((kinds) => of(kinds('lambda', 'Function'), has('vpcConfig.subnetIDs'))),
      of(ack('emrserverless', 'Application')),
      of(ack('lambdamicrovms', 'Microvm')),
      of(ack('pipes', 'Pipe')),
      of(ack('sns', 'PlatformEndpoint')),
    ],
  },
  'deploys-itself': {
    misses: 'some',
    reason: 'AWS gives it a new deployment after each change to its API, which does not wake it',
    objects: [upjet, community, ack].map((kinds) => of(kinds('apigatewayv2', 'Stage'), is('autoDeploy', 'true'))),
  },
};
