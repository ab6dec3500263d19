import type { KindRule } from '../../config/matching.ts';
import type { ScopedKey } from '../../model/key.ts';
import { fitsKind } from '../../model/target.ts';
import type { Resource } from '../cloud.ts';
import { type View, valuesOf } from '../view.ts';
import { ancestorsOf, azureKey, deletionKey, holderKeys, isArmId, spellingsOf, typeOf } from './keys.ts';

export const isAzureGroup = (group: string): boolean => /(^|\.)azure\.(m\.)?upbound\.io$/.test(group);

/** Kinds of provider-upjet-azure, cluster-scoped and namespaced. */
export const upjetAzure = (group: string, ...kinds: string[]): string[] =>
  kinds.map((kind) => `${kind}.${group}.azure.*upbound.io`);

export const KIND_RULES: readonly KindRule[] = [
  {
    kind: upjetAzure('insights', 'MonitorDiagnosticSetting'),
    ids: ['{targetResourceId}/providers/Microsoft.Insights/diagnosticSettings/{name}'],
    only: true,
  },
  { kind: upjetAzure('keyvault', 'AccessPolicy'), ids: ['{keyVaultId}'], only: true },

  // These are written at another path than their id.
  { kind: upjetAzure('appplatform', 'SpringCloudService'), ids: ['{id}/buildServices/default'] },
  {
    kind: upjetAzure('azurestackhci', 'Cluster'),
    ids: ['{id}/providers/Microsoft.Automanage/configurationProfileAssignments/default'],
  },
  {
    kind: upjetAzure('eventgrid', 'PartnerConfiguration'),
    ids: ['{id}/providers/Microsoft.EventGrid/partnerConfigurations/default'],
  },
  {
    kind: upjetAzure('insights', 'ApplicationInsightsAnalyticsItem', 'ApplicationInsightsAPIKey'),
    ids: ['{applicationInsightsId}'],
  },
  { kind: upjetAzure('network', 'FrontdoorCustomHTTPSConfiguration'), ids: ['{frontendEndpointId}'] },
  {
    kind: upjetAzure('security', 'StorageDefender'),
    ids: ['{id}/providers/Microsoft.Security/defenderForStorageSettings/current'],
  },
  {
    kind: [
      ...upjetAzure('sql', 'MSSQLManagedInstanceActiveDirectoryAdministrator'),
      ...upjetAzure('synapse', 'WorkspaceAADAdmin'),
    ],
    ids: ['{managedInstanceId|synapseWorkspaceId}/azureADOnlyAuthentications/default'],
  },
];

/** Kinds that are deleted along with another resource. Their id does not name that resource, but `field` does. */
export const LINKS: readonly { readonly kind: readonly string[]; readonly field: string }[] = [
  { kind: upjetAzure('authorization', 'TrustedAccessRoleBinding'), field: 'sourceResourceId' },
  { kind: upjetAzure('insights', 'MonitorDataCollectionRuleAssociation'), field: 'dataCollectionRuleId' },
  { kind: upjetAzure('insights', 'MonitorPrivateLinkScopedService'), field: 'linkedResourceId' },
  { kind: upjetAzure('maintenance', 'MaintenanceAssignment*'), field: 'maintenanceConfigurationId' },
  { kind: upjetAzure('network', 'ManagerStaticMember'), field: 'targetVirtualNetworkId' },
  { kind: upjetAzure('network', 'PrivateDNS*VirtualNetworkLink'), field: 'virtualNetworkId' },
  { kind: upjetAzure('network', 'PrivateEndpoint'), field: 'privateServiceConnection.privateConnectionResourceId' },
  { kind: upjetAzure('network', 'VirtualNetworkPeering', 'VirtualHubConnection'), field: 'remoteVirtualNetworkId' },
  { kind: upjetAzure('network', 'WatcherFlowLog'), field: 'targetResourceId' },
  { kind: upjetAzure('network', 'WatcherFlowLog'), field: 'networkSecurityGroupId' },
  // The topic or subscription of a resource's events goes with that resource.
  { kind: upjetAzure('eventgrid', 'SystemTopic'), field: 'sourceArmResourceId' },
  { kind: upjetAzure('eventgrid', 'SystemTopic'), field: 'sourceResourceId' },
];

/** The deletion keys of the resources that this one cannot outlive: its ancestors, and the other ends of its links. */
function deletionsOf(own: readonly ScopedKey[], otherEnds: readonly string[]): ScopedKey[] {
  const ids = own.map(({ key }) => key.replace(/^azure:/, '')).filter(isArmId);
  const gone = [...ids.flatMap(ancestorsOf), ...otherEnds.flatMap((end) => [end, ...ancestorsOf(end)])];
  // Its own keys already match the deletion of one of its ids, or of a resource that holds it inline.
  return gone.filter((id) => !ids.includes(id) && !ids.includes(`${id}/*`)).map(deletionKey);
}

/** Where Terraform's id is a data-plane URL, one of these may hold the ARM id. */
const ARM_ID_FIELDS = ['resourcemanagerid', 'resourceversionlessid'];

/** An object of any controller stands for an Azure resource if its id is an ARM id. */
export function resourceOf(view: View): Resource | undefined {
  const { object, ids, observed } = view;
  const others = observed.filter(({ name }) => ARM_ID_FIELDS.includes(name)).map(({ value }) => value);
  const joined = [...ids, ...others].find(isArmId);
  if (joined === undefined) return undefined;
  // Terraform's id for an association is `holder|other end`, and only the holder changes. Where both ends are of one
  // type, as with a replication policy in two storage accounts, both do.
  const [first = '', ...rest] = joined.split(/\||;(?=\/)/);
  const own = [first, ...rest.filter((end) => isArmId(end) && typeOf(end) === typeOf(first))].flatMap(spellingsOf);
  const linked = (): string[] =>
    LINKS.filter(({ kind }) => fitsKind(kind, object)).flatMap(({ field }) => valuesOf(view, field));
  return {
    keys: () => own.flatMap((id) => [azureKey(id), ...holderKeys(id)]),
    sideEffects: (keys) => deletionsOf(keys, [...rest, ...linked()].filter(isArmId)),
  };
}
