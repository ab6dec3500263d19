/** Changes that the cloud does report, but in a way that does not lead to the object. */
import { type KnownGaps, of } from '../../gap.ts';
import { upjetAzure } from '../objects.ts';

export const UNMATCHED: KnownGaps = {
  'outside-subscription': {
    misses: 'most',
    reason: 'its changes are reported under another id or outside any subscription, where they wake nothing',
    objects: [
      of(upjetAzure('authorization', 'ManagementGroup*', 'Pim*', 'RoleManagementPolicy')),
      of(upjetAzure('management', '*')),
      of(upjetAzure('web', 'SourceControlToken')),
      of(['Subscription.azure.*upbound.io']),
    ],
  },
  'unchecked-writes': {
    misses: 'some',
    reason: 'its writes have not been checked against the rules',
    objects: [
      of(upjetAzure('cdn', 'FrontdoorCustomDomainAssociation', 'FrontdoorFirewallPolicy')),
      of(upjetAzure('network', 'Frontdoor*', 'PacketCapture')),
    ],
  },
};
