/** Which ACK controllers a cluster runs, and how often each resyncs. Helm's values end up as flags of a Deployment. */
import { SECOND } from '../clock.ts';
import { textAt } from '../json.ts';
import type { InstalledProvider } from '../model/providers.ts';
import { type KubeObject, kindId, type TypeMeta } from '../model/target.ts';
import { flagValues, type Invocation, invocationOf, listAt, notAnInterval } from './container.ts';

export const DEFAULT_RESYNC_FLAG = '--reconcile-default-resync-seconds';
export const KIND_RESYNC_FLAG = '--reconcile-resource-resync-seconds';

export const ackControllerOf = (service: string): string => `ack-${service}-controller`;

export const isDeployment = (typeMeta: TypeMeta): boolean => kindId(typeMeta) === 'Deployment.apps';

/** The AWS service of a container that is an ACK controller. A mirror may have renamed its image, so other signs count too. */
function serviceOf({ metadata }: KubeObject, image: string, { words, variables }: Invocation): string | undefined {
  const isAck =
    image.includes('aws-controllers-k8s') ||
    variables.has('ACK_SYSTEM_NAMESPACE') ||
    words.some((word) => word.startsWith(DEFAULT_RESYNC_FLAG) || word.startsWith(KIND_RESYNC_FLAG));
  if (!isAck) return undefined;
  const names = [image, metadata.labels?.['app.kubernetes.io/name'] ?? '', metadata.name];
  return names.map((name) => /(?:^|[/-])([a-z0-9]+)-(?:controller|chart)(?:$|[:@])/.exec(name)?.[1]).find(Boolean);
}

function intervalsOf(invocation: Invocation): Pick<InstalledProvider, 'poll' | 'pollByKind' | 'doubt'> {
  const { words } = invocation;
  const hidden = words.find((word, at) => word.startsWith('$') && !/^--[^=]+$/.test(words[at - 1] ?? ''));
  let doubt = hidden && `its argument ${hidden.slice(0, 60)} may stand for a resync period`;

  const pollByKind = new Map<string, number>();
  for (const value of flagValues(invocation, KIND_RESYNC_FLAG)) {
    const [, kind, seconds] = /^(\w+)=([1-9]\d{0,9})$/.exec(value) ?? [];
    if (kind) pollByKind.set(kind.toLowerCase(), Number(seconds) * SECOND);
    else doubt = notAnInterval(KIND_RESYNC_FLAG, value);
  }
  const seconds = flagValues(invocation, DEFAULT_RESYNC_FLAG).at(-1) ?? '0';
  const byKind = { pollByKind: Object.fromEntries(pollByKind) };
  if (!/^\d{1,10}$/.test(seconds)) return { ...byKind, doubt: notAnInterval(DEFAULT_RESYNC_FLAG, seconds) };
  return { ...byKind, poll: Number(seconds) * SECOND || undefined, doubt };
}

/** The ACK controllers among some objects. All others are passed over. */
export const ackControllers = (objects: readonly KubeObject[]): InstalledProvider[] =>
  objects.filter(isDeployment).flatMap((deployment) =>
    listAt(deployment, 'spec.template.spec.containers').flatMap((container) => {
      const invocation = invocationOf(container);
      const service = serviceOf(deployment, textAt(container, 'image') ?? '', invocation);
      if (service === undefined) return [];
      return { name: ackControllerOf(service), package: ackControllerOf(service), ...intervalsOf(invocation) };
    }),
  );
