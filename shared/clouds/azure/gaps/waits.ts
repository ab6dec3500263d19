/** Waits for someone outside, which can end long after the checks of an assertion have, and with no event. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { is, isOtherThan, type KnownGaps, of, unless } from '../../gap.ts';
import { upjetAzure } from '../objects.ts';

export const WAITS: KnownGaps = {
  'awaits-approval': {
    misses: 'some',
    reason: 'the owner of its other end approves or redeems it, which is not reported as a change to it',
    objects: [
      of(upjetAzure('network', 'ExpressRouteCircuitAuthorization')),
      of(upjetAzure('network', 'Manager*Connection'), isOtherThan('connectionState', 'Connected')),
      of(upjetAzure('network', 'PrivateEndpoint'), is('privateServiceConnection.isManualConnection', 'true')),
      of(upjetAzure('search', 'SharedPrivateLinkService'), unless('status', 'Approved')),
      of(upjetAzure('signalrservice', 'SignalrSharedPrivateLinkResource'), unless('status', 'Approved')),
    ],
  },
  'awaits-domain-validation': {
    ...COMMON_GAPS['awaits-domain-validation'],
    objects: [of(upjetAzure('cdn', 'FrontdoorCustomDomain')), of(upjetAzure('containerapp', 'CustomDomain'))],
  },
  'awaits-carrier': {
    ...COMMON_GAPS['awaits-carrier'],
    objects: [
      of(upjetAzure('network', 'ExpressRouteCircuit'), unless('serviceProviderProvisioningState', 'Provisioned')),
      of(upjetAzure('network', 'ExpressRouteCircuitPeering')),
    ],
  },
};
