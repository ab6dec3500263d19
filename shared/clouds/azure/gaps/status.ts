/** Kinds whose status tells of work or health, which moves with no change to the resource itself. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { type KnownGaps, of } from '../../gap.ts';
import { upjetAzure } from '../objects.ts';

export const STATUS: KnownGaps = {
  'follows-job': {
    ...COMMON_GAPS['follows-job'],
    objects: [
      of(upjetAzure('compute', 'VirtualMachineRunCommand')),
      of(upjetAzure('dataprotection', 'BackupInstance*')),
      of(upjetAzure('recoveryservices', 'BackupProtectedVM')),
    ],
  },
  'follows-health': {
    ...COMMON_GAPS['follows-health'],
    objects: [of(upjetAzure('databoxedge', 'Device'))],
  },
};
