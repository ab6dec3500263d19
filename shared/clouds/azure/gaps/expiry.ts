/** Changes that come with the clock. A date that passes and leaves the resource as it was is no gap. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { has, type KnownGaps, of } from '../../gap.ts';
import { upjetAzure } from '../objects.ts';

export const EXPIRY: KnownGaps = {
  expires: {
    ...COMMON_GAPS.expires,
    objects: [
      of(upjetAzure('automation', 'Webhook')),
      of(upjetAzure('compute', 'ManagedDiskSASToken')),
      of(upjetAzure('consumption', 'Budget*'), has('timePeriod.endDate')),
      of(upjetAzure('containerregistry', 'TokenPassword'), has('password1.expiry')),
      of(upjetAzure('containerregistry', 'TokenPassword'), has('password2.expiry')),
      of(upjetAzure('costmanagement', '*CostManagementExport')),
      of(upjetAzure('desktopvirtualization', 'VirtualDesktopHostPoolRegistrationInfo')),
      of(upjetAzure('eventgrid', '*EventSubscription'), has('expirationTimeUtc')),
      of(upjetAzure('eventgrid', 'PartnerConfiguration'), has('partnerAuthorization')),
      of(upjetAzure('securityinsights', 'SentinelAutomationRule'), has('expiration')),
    ],
  },
  'retention-ends': {
    ...COMMON_GAPS['retention-ends'],
    objects: [
      of(upjetAzure('dbforpostgresql', 'FlexibleServerBackup')),
      of(upjetAzure('oracle', 'AutonomousDatabaseBackup')),
      of(upjetAzure('policyinsights', '*Remediation')),
      of(upjetAzure('resources', 'ResourceDeploymentScript*', '*TemplateDeployment')),
    ],
  },
};
