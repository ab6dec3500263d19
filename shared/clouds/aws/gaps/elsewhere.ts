/** Changes that are made somewhere that the object does not name, so that no feed can vouch for them. */
import { has, is, type KnownGaps, lacks, of } from '../../gap.ts';
import { ack, community, upjet } from '../kinds.ts';

/** AWS's own services have names of another form. */
const OF_A_CUSTOM_SERVICE = is('serviceName', '*.vpce-svc-*');

export const ELSEWHERE: KnownGaps = {
  'other-party': {
    misses: 'some',
    reason: 'the account at its other end can end it, and nothing shows that this account sends its events',
    objects: [
      ...[upjet, community, ack].map((kinds) => of(kinds('ec2', 'VPCEndpoint'), OF_A_CUSTOM_SERVICE)),
      ...[upjet, community].map((kinds) => of(kinds('ec2', 'TransitGatewayRoute'), has('transitGatewayAttachmentId'))),
      ...[upjet, community].map((kinds) => of(kinds('ec2', 'Route'), has('vpcPeeringConnectionId'))),
      ...[upjet, ack].map((kinds) => of(kinds('kafka', 'VPCConnection'))),
      of(community('ec2', 'RouteTable'), has('routes.vpcPeeringConnectionId')),
      of(ack('ec2', 'RouteTable'), has('routes.vpcPeeringConnectionID')),
      of(upjet('ec2', 'VPCPeeringConnectionOptions', 'TransitGatewayRouteTable*ion')),
      of(upjet('*', '*Accepter')),
      of(upjet('directconnect', 'Hosted*VirtualInterface', 'GatewayAssociationProposal')),
      of(upjet('directconnect', 'GatewayAssociation'), has('proposalId')),
      of(upjet('ds', 'SharedDirectory')),
      of(upjet('route53', 'ZoneAssociation')),
    ],
  },
  'unnamed-owner': {
    misses: 'some',
    reason: 'it ends with another resource, whose deletion does not lead to it',
    objects: [
      // The interface goes with its instance, which the object does not name.
      of(upjet('ec2', 'NetworkInterfaceSgAttachment')),
      of(upjet('ec2', 'FlowLog'), has('eniId')),
      of(community('ec2', 'FlowLog'), has('networkInterfaceId')),
      of(ack('ec2', 'FlowLog'), is('resourceType', 'NetworkInterface')),
      // What is shared may be a resource of any type.
      of(upjet('ram', 'ResourceAssociation')),
    ],
  },
  'held-by-a-service': {
    misses: 'some',
    reason: 'it is on no instance, and a NAT gateway or a load balancer can take it or let it go without waking it',
    objects: [of(upjet('ec2', 'EIP'), lacks('instance')), of(community('ec2', 'Address'), lacks('instanceId'))],
  },
  'replaced-by-deployment': {
    misses: 'some',
    reason: 'each blue/green deployment gives it another Auto Scaling group, and no call says so',
    objects: [
      of(
        upjet('deploy', 'DeploymentGroup'),
        is('blueGreenDeploymentConfig.greenFleetProvisioningOption.action', 'COPY_AUTO_SCALING_GROUP'),
      ),
    ],
  },
};
