import { describe, expect, it } from 'vitest';
import { compareDigests, digestsOf, joinDigests } from '../../../shared/evidence/digests.ts';
import { gcp } from '../../fixtures/matching/objects.ts';

const SHOWN = {
  description: 'Orders',
  labels: { team: 'shop' },
  logConfig: [{ enable: true }],
  etag: 'BwYx',
  updateTime: '2026-03-02T08:15:30Z',
  updated: '2026-03-02T08:15:30Z',
  lastModifiedTime: 1772439330000,
  fingerprint: 'aGk=',
  labelFingerprint: 'aGk=',
};

const digestsWith = (fields) =>
  digestsOf(gcp('BackendService.compute', 'projects/acme-live/global/backendServices/web', { ...SHOWN, ...fields }));
const changedBy = (fields) => compareDigests(joinDigests(digestsWith({})), digestsWith(fields)).fields;

describe("a Google Cloud object's status", () => {
  it.each([
    ['description', 'Returns'],
    ['labels', { team: 'shop', owner: 'kim' }],
    ['logConfig', [{ enable: false }]],
  ])('witnesses a change of %s', (field, value) => {
    expect(changedBy({ [field]: value })).toEqual([field]);
  });

  it.each([
    ['etag', 'BwYy'],
    ['updateTime', '2026-03-03T09:00:00Z'],
    ['updated', '2026-03-03T09:00:00Z'],
    ['lastModifiedTime', 1772528400000],
  ])('witnesses nothing when %s changes by itself', (field, value) => {
    expect(changedBy({ [field]: value })).toEqual([]);
  });

  it.each(['fingerprint', 'labelFingerprint', 'metageneration'])(
    'witnesses nothing when %s changes by itself',
    (field) => {
      expect(changedBy({ [field]: 'aG8=' })).toEqual([]);
    },
  );
});
