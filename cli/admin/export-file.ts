/** What the files of `routes export` and `clusters export` have in common. */
import * as z from 'zod/mini';
import { parseYaml } from '../../shared/config/yaml.ts';
import { InputError, parseInput } from '../../shared/errors.ts';
import { valueAt } from '../../shared/json.ts';

export const formatVersion = (version: number) =>
  z.literal([version, String(version)], `expected ${version}, the version of this format`);

interface ExportFile {
  /** What messages call the file. */
  readonly origin: string;
  /** The newest format that can be read. */
  readonly version: number;
  /** The command that writes such a file. */
  readonly command: string;
}

export function parseExport<T>(schema: z.ZodMiniType<T>, text: string, { origin, version, command }: ExportFile): T {
  const document = parseYaml(text, origin);
  if (document === null) throw new InputError(`${origin} is empty; expected a file as \`${command}\` prints it`);
  if (Number(valueAt(document, 'version')) > version)
    throw new InputError(`${origin} is of a newer format than version ${version}; upgrade kubenudge`);
  return parseInput(schema, document, origin);
}
