import { beforeEach } from 'vitest';
import { useVirtualTime } from '../support/virtual-time.ts';

beforeEach(({ task }) => {
  if (!task.tags?.includes('real-time')) useVirtualTime();
});
