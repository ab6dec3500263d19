/** Polls that do more than look: each one issues a new short-lived credential, so no event can stand in for it. */
import { has, type KnownGaps, of } from '../../gap.ts';
import { community, upjet } from '../kinds.ts';

export const CREDENTIALS: KnownGaps = {
  'eks-token': {
    misses: 'most',
    reason: 'its poll renews the token in its kubeconfig Secret, which lasts 15 minutes',
    renewsCredential: true,
    objects: [
      of(upjet('eks', 'ClusterAuth')),
      of(community('eks', 'Cluster'), has('writeConnectionSecretToRef')),
      of(community('eks', 'Cluster'), has('publishConnectionDetailsTo')),
    ],
  },
};
