/** Each project's audit logs come through a log sink and a Pub/Sub push. Its canary is its only regular signal. */
import { type Feeds, type Hub, templateCommand } from '../cloud.ts';
import { FEED_LABEL, FILTER_DIGEST } from './canary.ts';

const template = (hub: Hub): string => templateCommand(hub, '--cloud', 'google');
const SEE_DOCS = 'see docs/google.md#when-a-project-is-not-live';
const STOPPED = `its canary's job has stopped, it has left the sink's folder, or Pub/Sub cannot push; ${SEE_DOCS}`;

export const FEEDS: Feeds = {
  label: FEED_LABEL,
  of: ({ account }) => ({ account, region: FEED_LABEL }),
  lackOf: ({ google }) => (google ? undefined : { reason: 'no-google-function' }),
  lacks: {
    'no-google-function': {
      meaning: 'the stack has no google function; set google.serviceAccount',
      need: () => 'the google function (google.serviceAccount)',
    },
  },
  fixUnheard: (hub) =>
    `deploy with google.serviceAccount, apply ${template(hub)} with it in \`projects\`, and allow five minutes for its canary; ${SEE_DOCS}`,
  fixSilent: STOPPED,
  canaries: {
    areHeartbeats: true,
    sufficientDigests: () => [FILTER_DIGEST],
    fixFor: ({ rulesDiffer }, hub) =>
      rulesDiffer ? `apply the current ${template(hub)}, whose sink has another filter` : STOPPED,
  },
};
