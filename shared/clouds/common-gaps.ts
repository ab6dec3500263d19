import type { KnownGap } from './gap.ts';

/** The gaps that several clouds have. The inventory stores only a gap's name, so a name means the same in all. */
export const COMMON_GAPS = {
  'data-plane': {
    misses: 'most',
    reason: 'it is changed by data-plane calls, which wake nothing',
  },
  'also-data-plane': {
    misses: 'some',
    reason: 'it can also be changed by data-plane calls, which wake nothing',
  },
  'changed-by-statements': {
    misses: 'some',
    reason: "it can also be changed or dropped by a statement in the database's own language, which wakes nothing",
  },
  'changed-by-end-users': {
    misses: 'some',
    reason: 'the person it is for can change it, as by signing in or unsubscribing, which wakes nothing',
  },
  'awaits-domain-validation': {
    misses: 'some',
    reason: 'it waits for proof that its domain is yours, and that wait can end with no event',
  },
  'awaits-carrier': {
    misses: 'some',
    reason: 'a carrier sets it up, which can take days and sends no event',
  },
  expires: {
    misses: 'some',
    reason: 'it expires, and no event reports that',
  },
  'retention-ends': {
    misses: 'some',
    reason: 'the cloud deletes it once it is old enough, and no event reports that',
  },
  'upgrades-itself': {
    misses: 'some',
    reason: 'the cloud moves it to a newer version by itself, which wakes nothing',
  },
  'scales-itself': {
    misses: 'some',
    reason: 'the cloud scales it by itself, and no event reports that',
  },
  'fails-over': {
    misses: 'some',
    reason: 'it fails over by itself, and no event reports that',
  },
  'stops-itself': {
    misses: 'some',
    reason: 'the cloud stops or removes it when it is idle or keeps failing, and no event reports that',
  },
  'follows-job': {
    misses: 'some',
    reason: 'its status follows a job, which can end at any time with no call',
  },
  'follows-health': {
    misses: 'some',
    reason: 'its status follows a link or a health check, which can change at any time with no call',
  },
} as const satisfies Record<string, Omit<KnownGap, 'objects'>>;
