/** Changes that bypass the control plane, which is all that CloudTrail's management events report. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { has, is, type KnownGaps, of } from '../../gap.ts';
import { ack, community, upjet } from '../kinds.ts';

const OPEN_TO_RECIPIENTS = is('protocol', 'email', 'email-json', 'http', 'https', 'sms');

export const DATA_PLANE: KnownGaps = {
  'data-plane': {
    ...COMMON_GAPS['data-plane'],
    objects: [
      of(upjet('athena', 'Database')),
      of(upjet('dynamodb', 'TableItem')),
      of(upjet('s3', 'Object', 'BucketObject', 'ObjectCopy')),
    ],
  },
  'also-data-plane': {
    ...COMMON_GAPS['also-data-plane'],
    objects: [of(ack('s3tables', 'Table'))],
  },
  'changed-by-statements': {
    ...COMMON_GAPS['changed-by-statements'],
    objects: [of(upjet('keyspaces', '*')), of(ack('athena', 'PreparedStatement')), of(ack('keyspaces', '*'))],
  },
  'changed-by-end-users': {
    ...COMMON_GAPS['changed-by-end-users'],
    objects: [
      of(upjet('cognitoidp', 'User')),
      of(upjet('iam', 'UserLoginProfile'), is('passwordResetRequired', 'true')),
      of(upjet('sns', 'TopicSubscription'), OPEN_TO_RECIPIENTS),
      of([...community('sns', 'Subscription'), ...ack('sns', 'Subscription')], OPEN_TO_RECIPIENTS),
    ],
  },
  'synced-from-directory': {
    misses: 'some',
    reason: 'an identity provider changes it through SCIM, which wakes nothing',
    objects: [of(upjet('identitystore', 'Group', 'User'), has('externalIds'))],
  },
};
