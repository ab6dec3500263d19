/** What a healthy feed sends, for the local stack, the demo and the tests. */
import type { SentSignal } from '../../infra/clouds/cloud.ts';
import { CLOUD_INFRA } from '../../infra/clouds/index.ts';
import { cloudOfFeed } from '../../shared/clouds/index.ts';
import type { Config } from '../../shared/config/schema.ts';
import { type Feed, SIGNAL_INTERVAL } from '../../shared/model/feed.ts';

/** The signals that a feed sends at `time`. After the clock has skipped, `span` adds those of the skipped time. */
export type HealthyMember = (feed: Feed, time: number, span?: number) => SentSignal[];

export function healthyMember(stage: string, config: Config): HealthyMember {
  const senders = new Map(Object.entries(CLOUD_INFRA).map(([name, { signals }]) => [name, signals?.(stage, config)]));
  return (feed, time, span = 0) => {
    const rounds = Math.max(Math.ceil(span / SIGNAL_INTERVAL), 1);
    const times = Array.from({ length: rounds }, (_, index) => time - (rounds - 1 - index) * SIGNAL_INTERVAL);
    return times.flatMap((at) => senders.get(cloudOfFeed(feed).name)?.(feed, at) ?? []);
  };
}
