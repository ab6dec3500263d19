/** What a healthy member sends. It follows from the member's template. */
import { CANARY } from '../../../shared/clouds/aws/canary.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { type Feed, feedId } from '../../../shared/model/feed.ts';
import { namePrefix } from '../../names.ts';
import type { SentSignal } from '../cloud.ts';
import { canariesOf } from './subscriptions/canary.ts';

export function signals(stage: string, config: Config): (feed: Feed, time: number) => SentSignal[] {
  const canaries = canariesOf(stage, config);
  const prefix = namePrefix(stage);

  return (feed, at) => {
    const { account, region } = feed;
    const time = new Date(at).toISOString();
    const signal = (rule: string, fields: object): SentSignal => ({
      rule,
      event: { version: '0', id: `${feedId(feed)}/${rule}/${at}`, account, time, region, resources: [], ...fields },
    });
    const heartbeat = signal('heartbeat', {
      'detail-type': 'Scheduled Event',
      source: 'aws.events',
      resources: [`arn:aws:events:${region}:${account}:rule/${prefix}-heartbeat`],
      detail: {},
    });
    const queueUrl = `https://sqs.${region}.amazonaws.com/${account}/${prefix}-${CANARY.queues.member}`;
    const calls = canaries.map(({ rule, tags }) =>
      signal(rule, {
        'detail-type': 'AWS API Call via CloudTrail',
        source: CANARY.source,
        detail: {
          eventTime: time,
          eventSource: CANARY.eventSource,
          eventName: CANARY.eventName,
          awsRegion: region,
          requestParameters: { queueUrl, tags },
          eventCategory: 'Management',
        },
      }),
    );
    return [heartbeat, ...calls];
  };
}
