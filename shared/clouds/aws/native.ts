import type { JSONObject } from '@jmespath-community/jmespath';
import type { Config } from '../../config/schema.ts';
import { textAt } from '../../json.ts';
import type { Scope } from '../../model/key.ts';
import { changed, type Finding, ignored, invalid, type Meaning, type Names } from '../cloud.ts';
import { isAwsAccount, isAwsRegion } from './arn.ts';
import { applyRules, eventRules } from './rules.ts';
import { serviceFacts, serviceOfSource } from './services/index.ts';
import { sideEffectsOfNotice } from './side-effects/index.ts';

function meaningOfTick({ resources }: JSONObject, { account, region }: Scope): Meaning {
  const isOurs = [resources]
    .flat()
    .some((arn) => typeof arn === 'string' && /^arn:[^/]*:rule\/([^/]+\/)?kubenudge-[^/]*-heartbeat$/.test(arn));
  if (!isOurs) return ignored('schedule');
  return account && region ? { type: 'heartbeat', account, region } : invalid('heartbeat-without-origin');
}

const isRoutine = (event: JSONObject, service: string): boolean =>
  Object.entries(serviceFacts(service).routineNotices ?? {}).some(([field, values]) =>
    values.has(textAt(event, field) ?? ''),
  );

/** Reads an EventBridge event that did not come through CloudTrail. */
export function createNativeReader(
  config: Config,
  names: Names,
): (event: JSONObject, source: string, detailType: string) => Finding {
  const rules = eventRules(config);

  function meaningOf(event: JSONObject, source: string, detailType: string, scope: Scope): Meaning {
    if (source === 'aws.events' && detailType === 'Scheduled Event') return meaningOfTick(event, scope);
    const fitting = rules.filter((rule) => rule.source === source && rule.name.includes(detailType));
    if (fitting.length === 0) return ignored('no-rule');
    const service = serviceOfSource(source);
    // A notice that a user has a rule for is not routine to that user.
    if (!fitting.some((rule) => config.events.includes(rule)) && isRoutine(event, service)) return ignored('routine');
    const found = applyRules(fitting, event, scope, names);
    return changed({ ...found, keys: [...found.keys, ...sideEffectsOfNotice(service, event, found.keys)] });
  }

  return (event, source, detailType) => {
    const account = [textAt(event, 'account') ?? ''].find(isAwsAccount);
    const region = [textAt(event, 'region') ?? ''].find(isAwsRegion);
    return {
      id: textAt(event, 'id'),
      action: `${source.replace(/^aws\./, '')}:${detailType}`,
      time: textAt(event, 'time'),
      account,
      region,
      // A service's notice does not say who caused what it reports.
      via: source.startsWith('aws.') ? 'service' : undefined,
      meaning: meaningOf(event, source, detailType, { account, region }),
    };
  };
}
