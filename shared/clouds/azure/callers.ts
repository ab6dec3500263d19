import type { Caller, Via } from '../../model/caller.ts';

/** Microsoft's own applications, whose ids are the same in every tenant. An event has no user agent. */
const APPLICATIONS: ReadonlyMap<string, { readonly name: string; readonly via: Via }> = new Map([
  ['c44b4083-3bb0-49c1-b47d-974e53cbdf3c', { name: 'Azure portal', via: 'console' }],
  ['04b07795-8ddb-461a-bbee-02f9e1bf7b46', { name: 'Azure CLI', via: 'cli' }],
  ['1950a258-227b-4e31-a9cf-717495945fc2', { name: 'Azure PowerShell', via: 'cli' }],
  ['b677c290-cf4b-4a8e-a60e-91ba650a4abe', { name: 'Azure Cloud Shell', via: 'cli' }],
]);

export const callerOfApplication = (id: string | undefined): Caller => ({
  principal: id,
  via: APPLICATIONS.get(id?.toLowerCase() ?? '')?.via,
});

export const nameOfCaller = ({ principal = '' }: Caller): string | undefined =>
  APPLICATIONS.get(principal.toLowerCase())?.name;
