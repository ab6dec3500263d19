import ms from 'ms';
import * as z from 'zod/mini';
import { LIMITS } from './limits.ts';

/** Text as people type it: spaces around it mean nothing. */
export const text = z.string().check(z.trim(), z.minLength(1, 'expected some text'));

export const awsAccount = z.string().check(z.trim(), z.regex(/^\d{12}$/, 'expected an AWS account id of 12 digits'));

/** Short enough to be part of a queue's name. */
export const clusterName = z
  .string()
  .check(
    z.trim(),
    z.toLowerCase(),
    z.regex(/^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/, 'expected up to 40 letters, digits and inner hyphens'),
  );

const isDuration = (value: string): value is ms.StringValue => /^\d+(\.\d+)? ?(ms|s|m|h|d)$/i.test(value);

/** `30s`, `10m` or `12h`, as milliseconds. */
export const duration = z.pipe(
  z.string('expected a duration with its unit, such as 30s, 10m or 12h').check(z.trim()),
  z.transform((value, context) => {
    if (isDuration(value)) return ms(value);
    context.issues.push({
      code: 'custom',
      input: value,
      message: 'expected a duration with one unit, such as 30s, 90m or 12h',
    });
    return z.NEVER;
  }),
);

/** A list that may be left out. */
export const listOf = <Item extends z.ZodMiniType>(item: Item) => z._default(z.array(item), []);

/** A list that may be very long. Checking stops after enough problems, since each takes far more memory than its entry. */
export const longList = <Entry>(entry: z.ZodMiniType<Entry>, expected: string) =>
  z.pipe(
    z.array(z.unknown(), expected),
    z.transform((inputs, { issues }) =>
      inputs.flatMap((input, index) => {
        if (issues.length > LIMITS.problemsListed) return [];
        const result = entry.safeParse(input);
        if (result.success) return [result.data];
        for (const { path, message } of result.error.issues)
          issues.push({ code: 'custom', input, message, path: [index, ...path] });
        return [];
      }),
    ),
  );

/** A section that may be left out, in which case each of its keys takes its default. */
export function section<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const keys: z.ZodMiniType<z.infer<z.ZodMiniObject<Shape, z.core.$strict>>> = z.strictObject(shape);
  return z.prefault(keys, {});
}
