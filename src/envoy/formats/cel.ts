/** A CEL string. Nothing in it can end the string, or the `%CEL(...)%` around it. */
export function celString(text: string): string {
  const escaped = text.replace(/[^\w ./:=,-]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return code < 0x80 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\U${code.toString(16).padStart(8, '0')}`;
  });
  return `'${escaped}'`;
}

export function celBytes(text: string): string {
  return `b'${Buffer.from(text).toString('hex').replace(/../g, '\\x$&')}'`;
}

export function celFormat(expression: string): string {
  return `%CEL(${expression})%`;
}

type MetadataSource = 'metadata' | 'xds.route_metadata' | 'xds.cluster_metadata';

/** CEL for one key of the stream's, the route's or the cluster's metadata. Reading it fails unless `isSet` holds. */
export function celMetadata(source: MetadataSource, namespace: string, key: string): { isSet: string; value: string } {
  const fields = `${source}.filter_metadata.${namespace}`;
  return { isSet: `has(${fields})&&has(${fields}.${key})`, value: `${fields}.${key}` };
}

export const onOneLine = (text: string): string =>
  `${text}.replace(${celString('\n')},' ').replace(${celString('\r')},' ')`;

/** CEL compiles a regex anew for each request, so only a Host that has a port pays for one. */
export const HOST_WITHOUT_PORT = `(request.host.contains(':')?re.extract(request.host,${celString('^[^:]*')},${celString('\\0')}):request.host)`;
