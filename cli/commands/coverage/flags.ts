/** A provider's long flag, and the YAML that sets it: a DeploymentRuntimeConfig, or ACK's Helm values. */
import { stringify } from 'yaml';
import { SECOND } from '../../../shared/clock.ts';
import { DEFAULT_RESYNC_FLAG, KIND_RESYNC_FLAG } from '../../../shared/providers/ack.ts';
import { isLongFlag } from '../../../shared/providers/long-flags.ts';
import { formatInterval } from '../../output.ts';
import { type ProviderKinds, pollsMoreOften } from './census.ts';

export const runtimeConfigFor = (provider: string): string => `${provider}-long-poll`;

interface LongFlag {
  readonly flag: string;
  readonly yaml: string;
  /** What to add to kubenudge.yaml, if the stack cannot read the flag from the cluster. */
  readonly settings: string | null;
}

function helmValuesFor(kinds: ProviderKinds, targetPoll: number, gate: string): LongFlag {
  const seconds = Math.ceil(targetPoll / SECOND);
  const withOwnPeriod = kinds
    .filter((kind) => kind.provider.ignoresFlag && pollsMoreOften(kind, targetPoll))
    .map(({ kind }) => kind);
  const resourceResyncPeriods =
    withOwnPeriod.length > 0 ? Object.fromEntries(withOwnPeriod.map((kind) => [kind, seconds])) : undefined;
  // A default that is longer already stays as it is.
  const defaultResyncPeriod = Math.max(
    seconds,
    ...kinds.map(({ provider }) => (provider.ignoresFlag ? 0 : (provider.poll ?? 0) / SECOND)),
  );
  const flags = [
    `${DEFAULT_RESYNC_FLAG}=${defaultResyncPeriod}`,
    ...withOwnPeriod.map((kind) => `${KIND_RESYNC_FLAG}=${kind}=${seconds}`),
  ];
  const values = { reconcile: { defaultResyncPeriod, resourceResyncPeriods }, featureGates: { [gate]: true } };
  const [{ provider, profile }] = kinds;
  const settings = isLongFlag(defaultResyncPeriod * SECOND, profile)
    ? stringify({ polls: { providerIntervals: { [provider.name]: `${defaultResyncPeriod}s` } } })
    : null;
  return { flag: flags.join(' '), yaml: stringify(values), settings };
}

export function longFlagFor(kinds: ProviderKinds, targetPoll: number): LongFlag {
  const [{ provider, profile }] = kinds;
  if (profile.gate) return helmValuesFor(kinds, targetPoll, profile.gate);
  const flag = `--poll=${formatInterval(Math.ceil(targetPoll / SECOND))}`;
  const template = { spec: { containers: [{ name: 'package-runtime', args: [flag] }] } };
  const yaml = stringify({
    apiVersion: 'pkg.crossplane.io/v1beta1',
    kind: 'DeploymentRuntimeConfig',
    metadata: { name: runtimeConfigFor(provider.name) },
    spec: { deploymentTemplate: { spec: { selector: {}, template } } },
  });
  return { flag, yaml, settings: null };
}
