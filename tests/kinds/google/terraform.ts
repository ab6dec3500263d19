/** What the sources of terraform-provider-google and provider-upjet-gcp say of each resource's service, ids and paths. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { camelCase } from 'es-toolkit';

/** `projects/{project}/topics/{name}` for either source's way to write a template. */
const plain = (template: string): string =>
  template
    .replace(/\{\{ ?if .*?\}\}(.*?)\{\{ ?else ?\}\}.*?\{\{ ?end ?\}\}/g, '$1')
    .replace(/\{\{\w+BasePath\}\}|\?.*/g, '')
    .replace(/\{\{ ?[%.\w]*?(\w+) ?\}\}/g, (_, field) => `{${camelCase(field)}}`)
    .replace(/^(apis\/[\w.]+\/)?v\d\/|\/$/g, '');

/** An IAM resource builds the id of what it is attached to with `Sprintf`. */
function idOfIamResource(go: string): string | undefined {
  const [, format, fields = ''] = /GetResourceId\(\) string \{\s*return fmt\.Sprintf\("(.*?)", (.*)\)/.exec(go) ?? [];
  const names = fields.split(', ').map((field) => field.replace('u.', ''));
  return format?.replace(/%s/g, () => `{${names.shift()}}`);
}

export function readResources(checkout: string) {
  const services = join(checkout, 'google/services');
  const files = readdirSync(services, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\/(resource|iam)_\w+(?<!_test|_sweeper)\.go$/.test(path))
    .map((path) => join(services, path));
  const registration = /Name:\s+"(google_\w+)",\s+ProductName:.*\s+Type:\s+registry\.SchemaType(?:IAM)?Resource/g;
  return new Map(
    files.flatMap((file) => {
      const go = readFileSync(file, 'utf8');
      const notes = ['_generated_meta.yaml', '_meta.yaml'].map((end) => file.replace(/\.go$/, end));
      const [about = ''] = [...notes, join(dirname(file), 'product.go')]
        .filter(existsSync)
        .map((one) => readFileSync(one, 'utf8'));
      const calls = go.matchAll(/url, err :?= tpgresource\.ReplaceVars\w*\(d, config, .*?"(.*?)"\)/g);
      const id = idOfIamResource(go) ?? /id, err :?= tpgresource\.ReplaceVars\w*\(d, config, "(.*?)"/.exec(go)?.[1];
      const resource = {
        api: /(?:api_service_name: '?|BaseUrl: +"https:\/\/(?:\{\{\w+\}\}-)?)(\w+)\./.exec(about)?.[1],
        id: id?.replace(/\{\{%?(\w+)\}\}/g, (_, field) => `{${camelCase(field)}}`),
        urls: [...calls].map(([, url]) => plain(url)),
      };
      return [...go.matchAll(registration)].map(([, type]) => [type, resource]);
    }),
  );
}

/** The id that upjet gives a resource when it imports it, by Terraform type. It may differ from Terraform's own. */
export function readImportIds(checkout: string): Map<string, string> {
  const source = readFileSync(join(checkout, 'config/externalname.go'), 'utf8');
  const entries = source.matchAll(/^\t"(google_\w+)":\s*config\.TemplatedString\w+\((?:"\w*", )?"(.*?)"\)/gm);
  return new Map([...entries].map(([, type, template]) => [type, plain(template)]));
}
