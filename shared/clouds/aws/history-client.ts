/** Calls CloudTrail: directly in the hub's own account, and through a member's role in any other. */
import { CloudTrailClient, type CloudTrailClientConfig, LookupEventsCommand } from '@aws-sdk/client-cloudtrail';
import { STSClient, type STSClientConfig } from '@aws-sdk/client-sts';
import { assumeRole } from '../../assume-role.ts';
import type { Feed } from '../../model/feed.ts';
import { type ConnectLookup, historyRoleName } from './history.ts';

export interface HubAccess {
  readonly account: string;
  /** What all of the stack's names begin with. */
  readonly prefix: string;
  aws(service: 'sts' | 'cloudtrail'): STSClientConfig & CloudTrailClientConfig;
}

const partitionOf = (region: string): string =>
  region.startsWith('cn-') ? 'aws-cn' : region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';

export function connectLookup(hub: HubAccess): ConnectLookup {
  const sts = new STSClient(hub.aws('sts'));
  const roleArnOf = ({ account, region }: Feed): string =>
    `arn:${partitionOf(region)}:iam::${account}:role/${historyRoleName(hub.prefix, region)}`;
  return (feed, abortSignal) => {
    const client = new CloudTrailClient({
      ...hub.aws('cloudtrail'),
      region: feed.region,
      // The SDK's own retries would come faster than our share of the rate.
      maxAttempts: 1,
      ...(feed.account !== hub.account && { credentials: () => assumeRole(sts, roleArnOf(feed)) }),
    });
    abortSignal.addEventListener('abort', () => client.destroy(), { once: true });
    return (input) => client.send(new LookupEventsCommand(input), { abortSignal });
  };
}
