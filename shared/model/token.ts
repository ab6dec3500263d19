/** What a nudge writes into the annotation. It is the only record that the cluster keeps of kubenudge's work. */
export interface Token {
  readonly writtenAt: number;
  /** `due` and `cause` identify the work that it served: see `Work`. */
  readonly due: number;
  readonly cause: string;
}

const FORMAT_1 = /^kubenudge\/v1\/(?<writtenAt>[^/]+)\/(?<due>\d+)\/(?<cause>.*)$/s;

/** `kubenudge/v1/2031-04-05T06:07:08.090Z/1933135628000/<event id>` */
export const formatToken = ({ writtenAt, due, cause }: Token): string =>
  `kubenudge/v1/${new Date(writtenAt).toISOString()}/${Math.round(due)}/${cause}`;

/** Undefined for what someone else wrote. */
export function parseToken(text: string | undefined): Token | undefined {
  const { writtenAt = '', due, cause = '' } = FORMAT_1.exec(text ?? '')?.groups ?? {};
  const time = Date.parse(writtenAt);
  return Number.isNaN(time) ? undefined : { writtenAt: time, due: Number(due), cause };
}
