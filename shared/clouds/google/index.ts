import type { Cloud } from '../cloud.ts';
import { createReader } from './events.ts';
import { FEEDS } from './feeds.ts';
import { keysForName, keysOfReference } from './keys.ts';
import { KIND_FACTS } from './kinds.ts';
import { resourceOf } from './objects.ts';
import { PROVIDER_CONFIGS } from './provider-configs.ts';
import { GROUP_SERVICES, serviceNamed, serviceOfGroup, traitsOf } from './services.ts';
import { GOOGLE } from './settings.ts';

export const google: Cloud = {
  ...GOOGLE,
  kindRules: [],
  keyData: [KIND_FACTS, [...GROUP_SERVICES]],
  feeds: FEEDS,
  providerConfigs: PROVIDER_CONFIGS,
  createReader,
  serviceOfGroup,
  serviceNamed,
  resourceOf,
  keysOfReference,
  keysForName,
  traitsOf,
  // A policy writes `serviceAccount:` or `user:` before an address, and an entry does not.
  isPrincipal: (configured, principal) => configured.replace(/^(serviceAccount|user):/, '') === principal,
  hasNameInside: (key) => key.includes('/rrsets/'),
};
