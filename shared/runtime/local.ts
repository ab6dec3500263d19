/** The names that the local stack goes by. A worker that is given `--endpoint` uses them too. */
export const LOCAL = {
  stage: 'local',
  stack: 'kubenudge-local',
  region: 'us-east-1',
  account: '123456789012',
} as const;

/** The embedded servers check no signature. Giving the SDK these keeps it from looking for real ones. */
export const localClient = (endpoint: string) => ({
  endpoint,
  region: LOCAL.region,
  credentials: { accessKeyId: 'local', secretAccessKey: 'local' },
});
