import type { ScopedKey } from '../../model/key.ts';
import type { Cloud } from '../cloud.ts';
import { nameOfCaller } from './callers.ts';
import { readEvent } from './events.ts';
import { FEEDS } from './feeds.ts';
import { azureKey, INLINE_CHILDREN, isArmId } from './keys.ts';
import { isAzureGroup, KIND_RULES, LINKS, resourceOf } from './objects.ts';
import { AZURE } from './settings.ts';

function keysOfReference(text: string): ScopedKey[] | undefined {
  const id = text.replace(/^(azure:|https:\/\/management\.[^/]+)/i, '');
  return isArmId(id) ? [azureKey(id)] : undefined;
}

/** Resource Manager limits the calls of a whole subscription, so all of Azure counts as one service. */
export const azure: Cloud = {
  ...AZURE,
  kindRules: KIND_RULES,
  keyData: [INLINE_CHILDREN, LINKS],
  feeds: FEEDS,
  createReader: () => readEvent,
  serviceOfGroup: (group) => (isAzureGroup(group) ? 'azure' : undefined),
  resourceOf,
  keysOfReference,
  keysForName: (text) => keysOfReference(text) ?? [],
  nameOfCaller,
  traitsOf: (service) => (service === 'azure' ? {} : undefined),
};
