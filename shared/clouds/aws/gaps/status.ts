/** Kinds whose status tells of work or health, which moves with no change to the resource itself. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { has, type KnownGaps, of } from '../../gap.ts';
import { ack, community, upjet } from '../kinds.ts';

export const STATUS: KnownGaps = {
  'follows-job': {
    ...COMMON_GAPS['follows-job'],
    objects: [
      of(upjet('amplify', 'App'), has('productionBranch')),
      of(upjet('budgets', 'BudgetAction')),
      of(upjet('cloudformation', '*')),
      of(upjet('dms', 'ReplicationTask')),
      of(upjet('ec2', 'SpotFleetRequest', 'SpotInstanceRequest')),
      of(upjet('macie2', 'ClassificationJob')),
      of(upjet('serverlessrepo', 'CloudFormationStack')),
      of(community('batch', 'Job')),
      of(community('glue', 'Crawler')),
      of(community('servicecatalog', 'ProvisionedProduct')),
      ...[community, ack].map((kinds) => of(kinds('emrcontainers', 'JobRun'))),
      of(ack('sagemaker', '*Job', 'MonitoringSchedule', 'PipelineExecution')),
    ],
  },
  'follows-health': {
    ...COMMON_GAPS['follows-health'],
    objects: [
      of(upjet('codestarnotifications', 'NotificationRule')),
      of(upjet('directconnect', 'BGPPeer', 'Connection')),
      of(upjet('ec2', 'VPNConnection')),
      of(upjet('eks', 'NodeGroup')),
      of(upjet('guardduty', 'MalwareProtectionPlan')),
      of(upjet('route53', 'HostedZoneDNSSEC')),
      of(community('eks', 'Addon', 'NodeGroup')),
      of(community('elbv2', 'Target')),
      of(community('globalaccelerator', 'EndpointGroup')),
      ...[community, ack].map((kinds) => of(kinds('ecs', 'Service'))),
      ...[community, ack].map((kinds) => of(kinds('route53resolver', 'ResolverEndpoint'))),
      of(ack('ec2', 'RouteTable'), has('propagatingVGWs')),
      of(ack('eks', 'Addon', 'Nodegroup')),
      of(ack('route53resolver', 'ResolverQueryLogConfigAssociation')),
      of(ack('sagemaker', 'Endpoint', 'InferenceComponent')),
    ],
  },
};
