/** All the objects that a cluster needs, for `connect` to apply and for `clusters manifests` to print. */
import { stringify } from 'yaml';
import { accessManifests, serviceAccount } from '../../infra/cluster/access.ts';
import { guardManifests } from '../../infra/cluster/guard.ts';
import { type Manifest, manifest } from '../../infra/cluster/subject.ts';
import type { LoadedConfig } from '../../shared/config/load.ts';
import { nudgeAnnotations } from '../../shared/controllers/profiles.ts';
import { InputError } from '../../shared/errors.ts';
import { LEASE } from '../../shared/model/lease.ts';
import { print, printJson } from '../output.ts';
import { codeOf } from '../stack/code.ts';
import { type Identity, type IdentityOptions, imageOf } from './identity.ts';

export interface ManifestOptions extends IdentityOptions {
  readonly managePolls?: boolean;
  readonly events?: boolean;
}

async function guardOf(
  options: ManifestOptions,
  { subject, manifests }: Identity,
  groups: readonly string[],
  settings: unknown,
): Promise<Manifest[]> {
  const { namespace } = subject.kind === 'ServiceAccount' ? subject : serviceAccount();
  // A stack looks for the Lease in one place, whichever namespace the pods run in.
  const hasNamespace =
    manifests.some(({ kind }) => kind === 'Namespace') || (options.namespace && namespace === LEASE.namespace);
  const bundle = await codeOf('guard');
  return [
    ...(hasNamespace ? [] : [manifest('v1', 'Namespace', { name: LEASE.namespace })]),
    ...guardManifests({ stack: subject, namespace, groups, image: imageOf(options), settings, bundle }),
  ];
}

/** In the order in which to apply them. */
export async function manifestsOf(
  options: ManifestOptions,
  identity: Identity,
  groups: readonly string[],
  { config, settings }: LoadedConfig,
): Promise<Manifest[]> {
  const { managePolls, events, image, worker } = options;
  if (image !== undefined && worker === undefined && !managePolls)
    throw new InputError("--image names the guard's image here, so it needs --manage-polls");
  const annotations = nudgeAnnotations(config);
  return [
    ...accessManifests({ subject: identity.subject, groups, annotations, managePolls, events }),
    ...identity.manifests,
    ...(managePolls ? await guardOf(options, identity, groups, settings) : []),
  ];
}

/** In YAML, `steps` come first, as comments. */
export function printManifests(items: readonly Manifest[], steps: readonly string[], json = false): Promise<void> {
  if (json) return printJson({ apiVersion: 'v1', kind: 'List', items });
  // kubectl reads YAML 1.1, in which a namespace called `no` has to be quoted.
  const documents = items.map((item) =>
    stringify(item, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }),
  );
  return print([steps.map((step) => `# ${step}\n`).join(''), ...documents].join('---\n').trimEnd());
}
