/** Changes that bypass the control plane, which is all that Resource Manager reports. */

import { COMMON_GAPS } from '../../common-gaps.ts';
import { has, type KnownGaps, of } from '../../gap.ts';
import { upjetAzure } from '../objects.ts';

export const DATA_PLANE: KnownGaps = {
  'data-plane': {
    ...COMMON_GAPS['data-plane'],
    objects: [
      of(upjetAzure('appconfiguration', 'Key')),
      of(upjetAzure('keyvault', 'Secret', 'Key', 'Certificate*', 'ManagedStorageAccount*')),
      of(upjetAzure('storage', 'Blob', 'DataLakeGen2*', 'ShareDirectory', 'TableEntity')),
      of(upjetAzure('synapse', 'LinkedService', 'ManagedPrivateEndpoint', 'RoleAssignment')),
    ],
  },
  'also-data-plane': {
    ...COMMON_GAPS['also-data-plane'],
    objects: [
      of(upjetAzure('analysisservices', 'Server')),
      of(upjetAzure('attestation', 'Provider')),
      of(upjetAzure('automation', 'Variable*')),
      of(upjetAzure('confidentialledger', 'Ledger')),
      of(upjetAzure('cosmosdb', 'SQLDatabase', 'SQLContainer', 'SQLFunction', 'SQLStoredProcedure', 'SQLTrigger')),
      of(upjetAzure('cosmosdb', 'MongoDatabase', 'MongoCollection', 'CassandraKeySpace', 'CassandraTable')),
      of(upjetAzure('cosmosdb', 'Gremlin*', 'Table')),
      of(upjetAzure('eventhub', 'EventHub', 'ConsumerGroup', 'AuthorizationRule', 'NamespaceSchemaGroup')),
      of(upjetAzure('keyvault', 'Vault'), has('contact')),
      of(upjetAzure('notificationhubs', 'NotificationHub', 'AuthorizationRule')),
      of(upjetAzure('powerbidedicated', 'PowerBIEmbedded')),
      of(upjetAzure('relay', 'HybridConnection*')),
      of(upjetAzure('servicebus', 'Queue*', 'Topic*', 'Subscription*')),
      of(upjetAzure('storage', 'Container', 'Queue', 'Share', 'Table')),
      of(upjetAzure('web', 'FunctionAppFunction')),
    ],
  },
  'storage-service-properties': {
    misses: 'some',
    reason: 'the settings of its blob, file, queue and website services can be changed by data-plane calls',
    objects: ['blobProperties', 'shareProperties', 'queueProperties', 'staticWebsite'].map((block) =>
      of(upjetAzure('storage', 'Account'), has(block)),
    ),
  },
  'changed-by-statements': {
    ...COMMON_GAPS['changed-by-statements'],
    objects: [
      of(upjetAzure('dbformysql', 'FlexibleDatabase')),
      of(upjetAzure('dbforpostgresql', '*Database', 'FlexibleServerActiveDirectoryAdministrator')),
      of(upjetAzure('kusto', 'Database', 'DatabasePrincipalAssignment')),
      of(upjetAzure('sql', 'MSSQLDatabase', 'MSSQLManagedDatabase', 'MSSQLFirewallRule', 'MSSQLJobCredential')),
      of(upjetAzure('synapse', 'SQLPool', 'SQLPoolWorkload*')),
    ],
  },
  'changed-by-end-users': {
    ...COMMON_GAPS['changed-by-end-users'],
    objects: [of(upjetAzure('apimanagement', 'Subscription', 'User', 'GroupUser'))],
  },
};
