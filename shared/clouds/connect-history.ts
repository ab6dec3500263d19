/** This stands apart from `CLOUDS`, so that only the function which reads history loads the clients for it. */
import type { Config } from '../config/schema.ts';
import { cloudTrailHistory } from './aws/history.ts';
import { connectLookup, type HubAccess } from './aws/history-client.ts';
import type { History } from './history.ts';

/** The history of every cloud that keeps one. */
export const connectHistory = (config: Config, hub: HubAccess): History =>
  cloudTrailHistory(config, connectLookup(hub));
