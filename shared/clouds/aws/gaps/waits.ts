/** Waits for someone outside, which can end long after the checks of an assertion have, and with no event. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { is, isOtherThan, type KnownGaps, of, unless } from '../../gap.ts';
import { ack, community, upjet } from '../kinds.ts';

export const WAITS: KnownGaps = {
  'awaits-acceptance': {
    misses: 'some',
    reason: 'another account may take days to accept it, which wakes nothing unless that account sends its events too',
    objects: [
      of(upjet('directconnect', 'GatewayAssociationProposal', 'Hosted*VirtualInterface')),
      of(upjet('ds', 'SharedDirectory')),
      of(upjet('ec2', 'VPCPeeringConnection', 'TransitGatewayPeeringAttachment')),
      of(upjet('ec2', 'VPCEndpoint'), is('state', 'pendingAcceptance')),
      of(upjet('networkmanager', 'ConnectAttachment', 'VPCAttachment')),
      ...['detective', 'guardduty', 'macie2', 'securityhub'].map((group) => of(upjet(group, 'Member'))),
      // A principal that is no ARN is an account, which gets an invitation if it is outside the organization.
      of(upjet('ram', 'PrincipalAssociation'), unless('principal', 'arn:*')),
      of(upjet('servicecatalog', 'PortfolioShare')),
      of(community('ec2', 'VPCPeeringConnection')),
      of(community('ec2', 'VPCEndpoint', 'TransitGatewayVPCAttachment'), is('state', 'pendingAcceptance')),
      of(ack('ec2', 'VPCPeeringConnection')),
      of(ack('ec2', 'VPCEndpoint'), is('state', 'pendingAcceptance')),
    ],
  },
  'awaits-confirmation': {
    misses: 'some',
    reason: 'its confirmation can take days, and no event reports it',
    objects: [
      of(upjet('apprunner', 'Connection')),
      of(upjet('codestarconnections', 'Connection', 'Host')),
      of(upjet('servicequotas', 'ServiceQuota')),
      of(upjet('sesv2', 'EmailIdentity')),
      of(upjet('sns', 'TopicSubscription'), is('pendingConfirmation', 'true')),
      of(community('sesv2', 'EmailIdentity')),
      of(community('sns', 'Subscription'), is('status', 'ConfirmationPending')),
      of(ack('sns', 'Subscription'), is('pendingConfirmation', 'true')),
    ],
  },
  'awaits-domain-validation': {
    ...COMMON_GAPS['awaits-domain-validation'],
    objects: [
      // ACM reports that a certificate was issued, but not that its validation timed out.
      ...[upjet, community, ack].map((kinds) => of(kinds('acm', 'Certificate'), is('status', 'PENDING_VALIDATION'))),
      of(upjet('ec2', 'VPCEndpointService'), isOtherThan('privateDnsNameConfiguration.state', 'verified')),
      of(upjet('lightsail', 'Certificate', 'LBCertificate')),
      of(upjet('vpclattice', 'ResourceConfiguration'), isOtherThan('domainVerificationStatus', 'VERIFIED')),
      of(community('apigateway', 'DomainName'), is('domainNameStatus', 'PENDING*')),
      of(
        community('ec2', 'VPCEndpointServiceConfiguration'),
        isOtherThan('serviceConfiguration.privateDNSNameConfiguration.state', 'verified'),
      ),
      of(ack('cloudfront', 'DistributionTenant')),
      of(ack('ec2', 'VPCEndpointServiceConfiguration'), isOtherThan('privateDNSNameConfiguration.state', 'verified')),
    ],
  },
  'awaits-carrier': {
    ...COMMON_GAPS['awaits-carrier'],
    objects: [of(upjet('connect', 'PhoneNumber'), is('status.status', 'IN_PROGRESS'))],
  },
  'slow-transition': {
    misses: 'some',
    reason: 'it is in a state that can last for many hours, and no event reports the end of that',
    objects: [
      of(upjet('account', 'Region'), is('optStatus', 'ENABLING', 'DISABLING')),
      of(upjet('appconfig', 'Deployment', 'Environment'), is('state', 'VALIDATING', 'DEPLOYING', 'BAKING')),
      of(upjet('organizations', 'Account'), isOtherThan('status', 'ACTIVE')),
    ],
  },
  'synced-while-pending': {
    misses: 'some',
    reason: 'ACK calls it synced while it is still pending, and no event reports the end of that',
    objects: [of(ack('ec2', 'CapacityReservation', 'TransitGateway', 'TransitGatewayVPCAttachment'))],
  },
};
