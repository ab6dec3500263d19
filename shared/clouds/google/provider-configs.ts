/** A ProviderConfig of provider-upjet-gcp states its project, and may state the service account that it acts as. */
import { textAt } from '../../json.ts';
import type { ProviderConfigs } from '../cloud.ts';
import { isProjectId, isServiceAccount } from './names.ts';

/** Where the service account stands, for each source of credentials that names one. */
const ACCOUNT_BY_SOURCE = new Map([
  ['ImpersonateServiceAccount', 'credentials.impersonateServiceAccount.name'],
  ['Upbound', 'credentials.upbound.federation.serviceAccount'],
]);

export const PROVIDER_CONFIGS: ProviderConfigs = {
  groups: ['gcp.upbound.io', 'gcp.m.upbound.io'],
  accountOf: ({ spec }) => [textAt(spec, 'projectID') ?? ''].find(isProjectId),
  verb: 'has the project',
  principalOf({ spec }) {
    const field = ACCOUNT_BY_SOURCE.get(textAt(spec, 'credentials.source') ?? '');
    return [(field && textAt(spec, field)) ?? ''].find(isServiceAccount);
  },
};
