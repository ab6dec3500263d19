import { CLOUDS } from '../clouds/index.ts';
import { anyOf } from '../config/clouds.ts';
import { LIMITS } from '../limits.ts';
import { IGNORE_ANNOTATION, WATCH_ANNOTATION } from '../matching/identify.ts';

const MEANINGS = new Map(
  Object.entries({
    // It has no keys.
    ignored: `it has the ${IGNORE_ANNOTATION} annotation`,
    'excluded-kind': 'its kind is in exclude.kinds',
    'excluded-namespace': 'its namespace is in exclude.namespaces',
    'excluded-account': 'its account is in exclude.accounts',
    'other-account': 'its account is not among the accounts of this stack',
    'not-created-yet': 'its controller has not recorded a cloud resource yet',
    'no-identifier': `it shows no ARN or id; give it the ${WATCH_ANNOTATION} annotation, or its kind a rule under \`kinds\``,
    'unreadable-watch': `its ${WATCH_ANNOTATION} annotation holds no ARN, id or key`,
    'too-many-keys': `it names more than ${LIMITS.keysPerObject} resources`,

    // It has keys, and its poll still finds more than their events.
    'unknown-cloud': `it is no ${anyOf(CLOUDS.map(({ title }) => title))} resource, so its poll finds changes that no event reports`,
    'renews-credential': 'each of its polls renews a short-lived credential, which would lapse between long polls',
    'known-gap': 'some changes to it wake nothing',
    'not-reviewed':
      'nobody has checked that events report every change to its kind; a rule under `kinds` can vouch with `reviewed: true`',
    'secret-reference': 'it reads a Secret, and only a poll notices when that changes',
    'resolves-always': 'it resolves a reference anew at each poll, and no event reports another result',
    'unserved-dependency':
      'it can be changed through a resource, such as a role, in an account that this stack leaves out',
    'too-many-dependencies': `with the resources that it can be changed through, it names more than ${LIMITS.keysPerObject}`,
    'account-conflict': "the providerConfigs setting gives it another account than its ProviderConfig's role does",
    'unknown-account': 'one of its keys has no account, so no feed can vouch for it; see the providerConfigs setting',
    'unknown-region': 'one of its keys has no region, so no feed can vouch for it',
    'not-assessed': 'discovery has not judged it yet',

    // Its events do not arrive.
    'region-not-forwarded': 'its changes are reported in a region that is not known to be forwarded',
    'feed-unheard': 'its feed has never been heard',
    'feed-unproven': "no canary proves its feed's trail and rules",
    'feed-silent': 'its feed is silent',
    'feed-no-calls': "its feed's trail, or one of its rules, has stopped passing calls",
    'hub-silent': "the stack's own schedule has stopped",
    'unannounced-correction': 'its controller has lately corrected drift that no event announced',
    'unannounced-change': 'its status has lately shown a change that no event announced',
    'unannounced-in-kind': 'events have lately missed changes to several objects of its kind',
    'never-converges': 'its controller keeps writing to the cloud, as it does for a field that always differs',
  }),
);

/** What the settings may lack for a cloud's events to arrive, by the name of the reason. */
export const LACKS = new Map(CLOUDS.flatMap(({ feeds }) => Object.entries(feeds.lacks)));

/** Why an object is not covered, as a clause. It is undefined for a stored reason that this code does not know. */
export const meaningOf = (reason: string): string | undefined => MEANINGS.get(reason) ?? LACKS.get(reason)?.meaning;
