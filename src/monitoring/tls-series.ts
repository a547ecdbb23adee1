/** Envoy counts under `envoy_ssl_` for filter chains that came by FCDS, and under `envoy_listener_ssl_` for the rest. */
const TLS_LINE = /^(# TYPE )?envoy_(?:listener_)?ssl_(\w+)(.*)\n/gm;
const LISTENER = 'envoy_listener_address="https"';

interface Metric {
  type: string;
  /** By labels. */
  values: Map<string, number>;
}

/** Gathers the TLS statistics of one scrape under the listener's names, so that they do not depend on the layout. */
export class TlsSeries {
  readonly #metrics = new Map<string, Metric>();

  /** Returns the other lines. */
  take(lines: string): string {
    return lines.replace(TLS_LINE, (_, isType, name: string, rest: string) => {
      const metric = this.#metrics.get(name) ?? { type: 'untyped', values: new Map() };
      this.#metrics.set(name, metric);
      if (isType) metric.type = rest.trim();
      else addSample(metric, rest);
      return '';
    });
  }

  text(): string {
    const lines = [...this.#metrics].flatMap(([name, { type, values }]) => [
      `# TYPE envoy_listener_ssl_${name} ${type}\n`,
      ...[...values].map(([labels, value]) => `envoy_listener_ssl_${name}{${labels}} ${value}\n`),
    ]);
    return lines.join('');
  }
}

function addSample({ type, values }: Metric, sample: string): void {
  const [, own = '', digits] = /^\{(.*)\} (\S+)$/.exec(sample) ?? [];
  const labels = own.includes(LISTENER) ? own : [own, LISTENER].filter(Boolean).join(',');
  const earlier = type === 'counter' ? (values.get(labels) ?? 0) : 0;
  values.set(labels, earlier + Number(digits));
}
