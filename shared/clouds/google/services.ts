/** Google's services, each by the name in its audit logs less `.googleapis.com`. */
import { SECOND } from '../../clock.ts';
import type { ServiceTraits } from '../cloud.ts';

/** The API groups of provider-upjet-gcp that are not named after their service. `kinds.ts` has single kinds. */
export const GROUP_SERVICES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    activedirectory: 'managedidentities',
    artifact: 'artifactregistry',
    bigtable: 'bigtableadmin',
    cloud: 'ids',
    cloudfunctions2: 'cloudfunctions',
    cloudplatform: 'cloudresourcemanager',
    cloudrun: 'run',
    containerattached: 'gkemulticloud',
    containeraws: 'gkemulticloud',
    containerazure: 'gkemulticloud',
    datalossprevention: 'dlp',
    dialogflowcx: 'dialogflow',
    filestore: 'file',
    gemini: 'cloudaicompanion',
    gke: 'gkebackup',
    identityplatform: 'identitytoolkit',
    kms: 'cloudkms',
    mlengine: 'ml',
    sql: 'cloudsql',
    tags: 'cloudresourcemanager',
    vertexai: 'aiplatform',
  }),
);

/** The service of an API group of provider-upjet-gcp, cluster-scoped or namespaced. */
export function apiOfGroup(group: string): string | undefined {
  const [, label] = /^([^.]+)\.gcp\.(m\.)?upbound\.io$/.exec(group) ?? [];
  return label && (GROUP_SERVICES.get(label) ?? label);
}

/** As `serviceOf` spells it. Other clouds have services of the same names. */
const serviceOfApi = (api: string | undefined): string | undefined => api && `google-${api}`;

export const serviceOfGroup = (group: string): string | undefined => serviceOfApi(apiOfGroup(group));

/** People may also write a service as `compute.googleapis.com`, or after its API group, as in `google-sql`. */
export function serviceNamed(typed: string): string {
  const name = typed.trim().toLowerCase();
  const label = /^google-(\w+)$/.exec(name)?.[1];
  return serviceOfApi(label ? (GROUP_SERVICES.get(label) ?? label) : apiOfHost(name)) ?? name;
}

const TRAITS: ReadonlyMap<string, ServiceTraits> = new Map([
  // Their default quotas are a few hundred reads a minute, and one reconcile can make several.
  ['google-cloudresourcemanager', { budget: { nudges: 2, per: SECOND }, readsLag: true }],
  ['google-cloudsql', { budget: { nudges: 1, per: SECOND } }],
  ['google-serviceusage', { budget: { nudges: 1, per: SECOND } }],
  ['google-iam', { readsLag: true }],
]);

export const traitsOf = (service: string): ServiceTraits | undefined => TRAITS.get(service);

/** `run` for `run.googleapis.com`, and for a regional endpoint such as `europe-west1-run.googleapis.com`. */
export function apiOfHost(host: string): string | undefined {
  const [, api] = /^(?:[a-z\d-]+-)?([a-z\d]+)\.(?:[a-z\d-]+\.rep\.)?googleapis\.com$/.exec(host.toLowerCase()) ?? [];
  return api === 'sqladmin' ? 'cloudsql' : api;
}

/**
 * The collections that each service's relative names start with, after the project and location. A relative name does
 * not say which service it is of, and people type one all the same.
 */
const COLLECTIONS: Readonly<Record<string, string>> = {
  aiplatform: 'datasets featurestores tensorboards',
  alloydb: 'backups clusters',
  analyticshub: 'dataExchanges subscriptions',
  artifactregistry: 'repositories',
  beyondcorp: 'appConnections appConnectors appGateways',
  bigquery: 'datasets jobs',
  bigqueryconnection: 'connections',
  bigquerydatatransfer: 'transferConfigs',
  bigqueryreservation: 'reservations',
  bigtableadmin: 'instances',
  binaryauthorization: 'attestors policy',
  certificatemanager: 'certificateMaps certificates dnsAuthorizations trustConfigs',
  cloudbuild: 'triggers workerPools',
  cloudfunctions: 'functions',
  cloudkms: 'keyRings',
  cloudscheduler: 'jobs',
  cloudsql: 'instances',
  cloudtasks: 'queues',
  composer: 'environments',
  container: 'clusters',
  containeranalysis: 'notes',
  datacatalog: 'entryGroups tagTemplates taxonomies',
  dataflow: 'jobs',
  datafusion: 'instances',
  dataplex: 'aspectTypes lakes',
  dataproc: 'autoscalingPolicies clusters jobs workflowTemplates',
  datastream: 'connectionProfiles privateConnections streams',
  developerconnect: 'accountConnectors connections',
  dialogflow: 'agents',
  dlp: 'deidentifyTemplates inspectTemplates jobTriggers storedInfoTypes',
  dns: 'managedZones policies responsePolicies',
  documentai: 'processors',
  essentialcontacts: 'contacts',
  eventarc: 'channels googleChannelConfig triggers',
  file: 'backups instances',
  firebaserules: 'releases rulesets',
  firestore: 'databases',
  gkebackup: 'backupPlans',
  gkehub: 'memberships',
  healthcare: 'datasets',
  iam: 'roles serviceAccounts workloadIdentityPools',
  identitytoolkit: 'config defaultSupportedIdpConfigs inboundSamlConfigs oauthIdpConfigs tenants',
  ids: 'endpoints',
  logging: 'buckets exclusions metrics sinks',
  managedidentities: 'domains',
  memcache: 'instances',
  memorystore: 'instances',
  metastore: 'services',
  ml: 'models',
  monitoring: 'alertPolicies dashboards groups metricDescriptors notificationChannels services uptimeCheckConfigs',
  networkconnectivity: 'hubs internalRanges serviceConnectionPolicies spokes',
  networkmanagement: 'connectivityTests',
  networksecurity: 'addressGroups dnsThreatDetectors gatewaySecurityPolicies tlsInspectionPolicies urlLists',
  networkservices: 'gateways',
  notebooks: 'environments instances runtimes',
  orgpolicy: 'policies',
  osconfig: 'osPolicyAssignments patchDeployments',
  privateca: 'caPools certificateTemplates',
  pubsub: 'schemas subscriptions topics',
  pubsublite: 'reservations subscriptions topics',
  redis: 'clusters instances',
  run: 'domainmappings jobs services',
  secretmanager: 'secrets',
  serviceusage: 'services',
  sourcerepo: 'repos',
  spanner: 'instances',
  storage: 'buckets hmacKeys',
  storagetransfer: 'agentPools',
  vpcaccess: 'connectors',
  workflows: 'workflows',
};

export const apisWithCollection = (collection: string): string[] =>
  Object.keys(COLLECTIONS).filter((api) => COLLECTIONS[api]?.split(' ').includes(collection));
