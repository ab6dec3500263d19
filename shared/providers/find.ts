/** Which program serves a kind, and how often it polls that kind. `coverage` and `status` both go by this. */

import { maxBy, uniqBy } from 'es-toolkit';
import { SECOND } from '../clock.ts';
import { isAck } from '../clouds/view.ts';
import type { Config } from '../config/schema.ts';
import type { Profile } from '../controllers/profiles.ts';
import { fitsGlob } from '../glob.ts';
import type { AssumedInterval, InstalledProvider, ProviderFacts } from '../model/providers.ts';
import { groupOf, kindId, type TypeMeta } from '../model/target.ts';
import { ackControllerOf } from './ack.ts';
import { BUILT_IN_INTERVALS } from './built-in-intervals.ts';
import { isPackage } from './crossplane.ts';

export interface Provider {
  /** The name of its Provider object if that was found, and otherwise its usual name. */
  readonly name: string;
  /** Its poll interval for this kind in milliseconds. Undefined for a controller whose objects each say their own. */
  readonly poll: number | undefined;
  /** `option` is `coverage --poll`, and `setting` is `polls.providerIntervals`. */
  readonly pollFrom: 'option' | 'setting' | 'cluster' | 'built-in' | 'assumed';
  /** Why the interval is assumed, as a clause. */
  readonly doubt?: string;
  /** Whether the kind has an interval of its own, which the program's flag for all kinds does not change. */
  readonly ignoresFlag: boolean;
  /** The DeploymentRuntimeConfig that it has today. */
  readonly runtimeConfig?: string;
}

/** The usual names of the packages that may serve an API group, the likeliest first. */
function packagesOf(group: string): string[] {
  if (isAck(group)) return [ackControllerOf(group.slice(0, group.indexOf('.')))];
  const [, service, cloud, maker] = /^(?:([^.]+)\.)??([^.]+)\.(?:m\.)?(upbound|crossplane)\.io$/.exec(group) ?? [];
  if (cloud === undefined) return [group];
  if (maker === 'crossplane') return [`provider-${cloud}`];
  return [service ? `provider-${cloud}-${service}` : `provider-family-${cloud}`, `upbound/provider-${cloud}`];
}

/** The interval of the longest key of `polls.providerIntervals` that fits one of a provider's names. */
function configuredPoll({ polls }: Config, names: readonly string[]): number | undefined {
  const fitting = Object.entries(polls.providerIntervals).filter(([key]) => names.some((name) => fitsGlob(key, name)));
  return maxBy(fitting, ([key]) => key.replaceAll('*', '').length)?.[1];
}

/**
 * A kind's interval is the first of these: ACK's flag for that kind, an interval that is built into the kind,
 * `typedPoll` (from `coverage --poll`), `polls.providerIntervals`, the flag for all kinds, and the controller's default.
 */
export function createProviderFinder(
  config: Config,
  { providers, providersUnread }: Pick<ProviderFacts, 'providers' | 'providersUnread'>,
  typedPoll?: number,
): (kind: TypeMeta, profile: Profile) => Provider {
  return (kind, { defaultPoll }) => {
    const packages = packagesOf(groupOf(kind));
    const [usualName = ''] = packages;
    const builtIn = BUILT_IN_INTERVALS.get(kindId(kind));

    function describe(installed: InstalledProvider): Provider {
      const { name, runtimeConfig, pollByKind = {}, doubt } = installed;
      const ofKind = new Map(Object.entries(pollByKind)).get(kind.kind.toLowerCase());
      const found = { name, runtimeConfig, ignoresFlag: (ofKind ?? builtIn) !== undefined };
      if (ofKind !== undefined) return { ...found, poll: ofKind, pollFrom: 'cluster' };
      // ACK's flag for one kind overrides a built-in interval, so that is in doubt while its flags are.
      if (builtIn !== undefined && !(doubt && isAck(groupOf(kind))))
        return { ...found, poll: builtIn, pollFrom: 'built-in' };
      const stated = typedPoll ?? configuredPoll(config, [name, usualName]);
      if (builtIn === undefined && stated !== undefined)
        return { ...found, poll: stated, pollFrom: typedPoll === undefined ? 'setting' : 'option' };
      return {
        ...found,
        poll: builtIn ?? installed.poll ?? defaultPoll,
        pollFrom: doubt ? 'assumed' : 'cluster',
        doubt,
      };
    }

    const serving = packages
      .map((name) => providers.filter((each) => isPackage(each.package, name)))
      .find((some) => some.length > 0);
    // ACK may run once for each region or namespace. The longest interval is the one that can leave drift standing.
    const slowest = maxBy(serving?.map(describe) ?? [], ({ poll = 0 }) => poll);
    const missing = `its ${isAck(groupOf(kind)) ? 'Deployment' : 'Provider'} was not found`;
    return slowest ?? describe({ name: usualName, package: usualName, doubt: providersUnread ?? missing });
  };
}

/** The intervals of these kinds that could not be read, each once. */
export function assumedIntervals(kinds: readonly { readonly provider: Provider }[]): AssumedInterval[] {
  const assumed = kinds.flatMap(({ provider: { name, poll, doubt } }) =>
    doubt && poll ? { provider: name, pollSeconds: poll / SECOND, because: doubt } : [],
  );
  return uniqBy(assumed, ({ provider, pollSeconds }) => `${provider} ${pollSeconds}`).sort((a, b) =>
    a.provider.localeCompare(b.provider, 'en'),
  );
}
