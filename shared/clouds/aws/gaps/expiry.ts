/** Changes that come with the clock. A date that passes and leaves the resource as it was is no gap. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { has, is, isOtherThan, type KnownGaps, lacks, of, unless } from '../../gap.ts';
import { ack, community, upjet } from '../kinds.ts';

const SCHEDULED_ACTIONS = [...upjet('appautoscaling', 'ScheduledAction'), ...upjet('redshift', 'ScheduledAction')];

export const EXPIRY: KnownGaps = {
  expires: {
    ...COMMON_GAPS.expires,
    objects: [
      ...[upjet, community, ack].map((kinds) => of(kinds('acmpca', 'CertificateAuthority'))),
      of(upjet('appsync', 'APIKey')),
      // AWS gives a budget with no end a date in 2087.
      of(upjet('budgets', 'Budget'), isOtherThan('timePeriodEnd', '2087*')),
      of(upjet('ec2', 'CapacityBlockReservation')),
      of(upjet('ec2', 'CapacityReservation'), has('endDate')),
      of(upjet('ec2', 'EBSSnapshot', 'EBSSnapshotCopy', 'EBSSnapshotImport'), has('temporaryRestoreDays')),
      of(upjet('glacier', 'VaultLock'), unless('completeLock', 'true')),
      of(upjet('grafana', 'LicenseAssociation', 'WorkspaceAPIKey')),
      of(upjet('iam', 'ServiceSpecificCredential'), has('credentialAgeDays')),
      of(upjet('iam', 'ServiceSpecificCredential'), has('expirationDate')),
      of(upjet('mediaconvert', 'Queue'), is('pricingPlan', 'RESERVED')),
      of(upjet('ssm', 'Activation')),
    ],
  },
  'key-material-expires': {
    misses: 'some',
    reason: 'its key material expires, which makes it unusable, and KMS does not promise a notice of that',
    objects: [
      of(upjet('kms', 'ExternalKey', 'ReplicaExternalKey'), has('validTo')),
      of([...community('kms', 'Key'), ...ack('kms', 'Key')], has('validTo')),
    ],
  },
  'schedule-ends': {
    misses: 'some',
    reason: 'AWS may delete it after its last run, and no event reports that',
    objects: [
      of(upjet('autoscaling', 'Schedule'), lacks('recurrence')),
      of(upjet('autoscaling', 'Schedule'), has('endTime')),
      of(SCHEDULED_ACTIONS, is('schedule', 'at(*')),
      of(SCHEDULED_ACTIONS, has('endTime')),
      of(upjet('scheduler', 'Schedule'), is('actionAfterCompletion', 'DELETE')),
    ],
  },
  'start-time-moves': {
    misses: 'some',
    reason: 'AWS moves its start time on after each run, and no event reports that',
    objects: [of(upjet('autoscaling', 'Schedule'), has('startTime'))],
  },
  'retention-ends': {
    ...COMMON_GAPS['retention-ends'],
    objects: [
      of(upjet('devicefarm', 'Upload')),
      of(upjet('ec2', 'NetworkInsightsAnalysis')),
      of(upjet('elasticbeanstalk', 'ApplicationVersion')),
      of(upjet('redshiftserverless', 'Snapshot'), isOtherThan('retentionPeriod', '-1')),
      of([...community('dynamodb', 'Backup'), ...ack('dynamodb', 'Backup')], has('backupExpiryDateTime')),
      of(ack('elasticache', 'ServerlessCacheSnapshot'), has('expiryTime')),
    ],
  },
  'lock-takes-hold': {
    misses: 'some',
    reason: 'its lock changes state when a grace period ends, and no event reports that',
    objects: [
      of(upjet('backup', 'VaultLockConfiguration'), has('changeableForDays')),
      of(ack('backup', 'BackupVault'), has('lockDate')),
    ],
  },
};
