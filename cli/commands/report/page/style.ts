import { COLORS } from './charts.ts';

export const STYLE = `
* { box-sizing: border-box; }
html { -webkit-text-size-adjust: 100%; print-color-adjust: exact; }
body { margin: 0; background: #f4f6f9; color: ${COLORS.text}; overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif; }
main { max-width: 960px; margin: 0 auto; padding: 28px 16px 40px; display: grid; gap: 16px; grid-template-columns: minmax(0, 1fr); }
h1, h2, p, ul { margin: 0; padding: 0; }
h1 { font-size: 28px; line-height: 1.2; letter-spacing: -0.01em; }
h2 { font-size: 16px; }
code { font: 0.9em ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; background: #eef1f5; border-radius: 4px; padding: 1px 4px; }
header { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 16px; }
.quiet, .chart, th, footer { color: #57616e; }
.quiet, footer, .legend { font-size: 13px; }
.card { background: #fff; border: 1px solid #dde2e9; border-radius: 10px; padding: 18px 20px; break-inside: avoid; }
.card > * + * { margin-top: 10px; }
.card > h2 + .quiet, .tile > * + * { margin-top: 2px; }
.verdict { border-top: 6px solid #bf8700; }
.verdict.ready { border-top-color: #1a7f37; }
.checks { list-style: none; }
.checks li { display: grid; grid-template-columns: 104px 190px minmax(0, 1fr); gap: 2px 14px; align-items: baseline; padding: 9px 0; border-top: 1px solid #e8ecf1; }
.checks li:last-child { padding-bottom: 0; }
.result { font-size: 12px; font-weight: 600; text-align: center; border-radius: 99px; padding: 2px 0; }
.passed { background: #dafbe1; color: #116329; }
.warning { background: #fff3c4; color: #7d4e00; }
.failed { background: #ffe5e3; color: #a40e26; }
.skipped, .pending { background: #e8ecf1; color: #3d4652; }
.tiles, .charts { display: grid; gap: 16px; grid-template-columns: repeat(4, minmax(0, 1fr)); }
.charts { grid-template-columns: repeat(2, minmax(0, 1fr)); }
.stacked { display: grid; gap: inherit; grid-template-columns: minmax(0, 1fr); }
.tile h2 { font-size: 13px; color: #57616e; }
.figure { font-size: 26px; font-weight: 650; line-height: 1.25; letter-spacing: -0.02em; }
svg.chart { width: 100%; max-width: 460px; overflow: hidden; }
.legend span { margin-right: 14px; white-space: nowrap; }
.legend i { display: inline-block; width: 10px; height: 10px; border-radius: 2px; margin-right: 5px; }
.empty { border: 1px dashed #c5cdd8; border-radius: 8px; padding: 22px 16px; text-align: center; color: #57616e; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 0 5px 10px; text-align: right; border-bottom: 1px solid #e8ecf1; white-space: nowrap; }
tr > :first-child { padding-left: 0; text-align: left; white-space: normal; }
footer > * + * { margin-top: 6px; }
@media screen and (max-width: 720px) {
  h1 { font-size: 23px; }
  .card { padding: 14px; }
  .figure { font-size: 21px; }
  table { font-size: 11px; }
  th, td { padding-left: 5px; }
  .tiles { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 10px; }
  .charts { grid-template-columns: minmax(0, 1fr); }
  .checks li { grid-template-columns: 104px minmax(0, 1fr); }
  .checks li > div { grid-column: 1 / -1; }
}
@page { margin: 12mm; }
@media print {
  body { background: none; font-size: 12px; }
  main { padding: 0; display: block; }
  main > * + * { margin-top: 10px; }
  .tiles, .charts { gap: 10px; }
  .card { padding: 12px 14px; }
  .quiet, footer, .legend, table { font-size: 11px; }
  .figure { font-size: 20px; }
  .checks li { padding: 5px 0; grid-template-columns: 104px 150px minmax(0, 1fr); }
}`;
