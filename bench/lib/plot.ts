import type { Results } from './report.ts';

// The time to a live change against the number of Ingresses, both on logarithmic axes, as SVG.

const [WIDTH, HEIGHT] = [760, 420];
const FRAME = { left: 64, right: 570, top: 24, bottom: 364 };
const SIZES = [500, 1000, 2000, 5000, 10_000, 20_000, 50_000];
const TIMES = { '1 ms': 1, '10 ms': 10, '100 ms': 100, '1 s': 1000, '10 s': 10_000 };
const COLOURS = { Portico: '#0b6bcb', Traefik: '#c2410c' };
const CHANGES = [
  { figure: 'newHostMs', label: 'new host', dashes: '' },
  { figure: 'routeMs', label: 'route', dashes: '9 4' },
  { figure: 'endpointMs', label: 'endpoint', dashes: '2 3' },
  { figure: 'certificateMs', label: 'new certificate', dashes: '10 3 2 3' },
];

function scale(value: number, [least, most]: [number, number], [from, to]: [number, number]): number {
  return Math.round(from + ((to - from) * Math.log(value / least)) / Math.log(most / least));
}

const x = (size: number): number => scale(size, [400, 60_000], [FRAME.left, FRAME.right]);
const y = (ms: number): number => scale(ms, [1, 20_000], [FRAME.bottom, FRAME.top]);

function text(left: number, top: number, anchor: string, content: string): string {
  return `<text x="${left}" y="${top}" text-anchor="${anchor}">${content}</text>`;
}

function axes(): string[] {
  const rows = Object.entries(TIMES).flatMap(([label, ms]) => [
    `<path d="M${FRAME.left} ${y(ms)}H${FRAME.right}" stroke="#ddd"/>`,
    text(FRAME.left - 8, y(ms) + 4, 'end', label),
  ]);
  const columns = SIZES.map((size) => text(x(size), FRAME.bottom + 20, 'middle', size.toLocaleString('en-US')));
  return [...rows, ...columns, text((FRAME.left + FRAME.right) / 2, HEIGHT - 12, 'middle', 'Ingresses')];
}

function pointsOf(results: Results, subject: string, figure: string): [number, number][] {
  const prefix = `changes ${subject.toLowerCase()} `;
  return Object.entries(results)
    .filter(([name, figures]) => name.startsWith(prefix) && figure in figures)
    .map(([name, figures]): [number, number] => [x(Number(name.slice(prefix.length))), y(figures[figure])])
    .sort(([left], [right]) => left - right);
}

export function plot(results: Results): string {
  const series = Object.entries(COLOURS)
    .toReversed()
    .flatMap(([subject, colour]) => CHANGES.map((change) => ({ subject, colour, ...change })));
  const lines = series.flatMap(({ subject, colour, figure, label, dashes }, at) => {
    const stroke = `fill="none" stroke="${colour}" stroke-width="2" stroke-dasharray="${dashes || 'none'}"`;
    const points = pointsOf(results, subject, figure);
    const top = FRAME.top + 16 + at * 22;
    return [
      `<polyline points="${points.join(' ')}" ${stroke}/>`,
      ...points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="3" fill="${colour}"/>`),
      `<path d="M${FRAME.right + 10} ${top}h30" ${stroke}/>`,
      text(FRAME.right + 46, top + 4, 'start', `${subject}, ${label}`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="12" fill="#222">`,
    '<title>Time until a change is live, by the number of Ingresses</title>',
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    ...axes(),
    ...lines,
    '</svg>\n',
  ].join('\n');
}
