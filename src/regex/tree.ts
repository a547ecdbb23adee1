import { holdsBeyondAscii, membersOf } from './sets.ts';
import { closeOf, RegexError, type Token } from './tokens.ts';

// A pattern as a tree, for the changes that its tokens are too flat for. Groups do not capture here.

/** Stands for all characters beyond ASCII. */
const BEYOND_ASCII = '\x80';

/** Every character but NUL. */
export const ALPHABET: readonly string[] = Array.from({ length: 0x80 }, (_, code) => String.fromCharCode(code + 1));

export type Sequence = readonly Node[];

export type Node =
  /** One character. */
  | { kind: 'set'; source: string; members: string }
  | { kind: 'start' | 'end' | 'boundary'; source: string }
  | { kind: 'choice'; options: readonly Sequence[] }
  | { kind: 'repeat'; body: Node; least: number; most: number }
  | { kind: 'look'; options: readonly Sequence[]; behind: boolean; negate: boolean };

const spellMember = (character: string): string =>
  /\w/.test(character) ? character : `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;

export function setOf(members: string): Node {
  if (members.length === ALPHABET.length) return { kind: 'set', source: '.', members };
  const isWide = members.includes(BEYOND_ASCII);
  const listed = ALPHABET.filter((character) => members.includes(character) !== isWide).map(spellMember);
  const source = !isWide && listed.length === 1 ? listed.join('') : `[${isWide ? '^' : ''}${listed.join('')}]`;
  return { kind: 'set', source, members };
}

function characterNode(token: Token, ignoreCase: boolean): Node {
  const { source } = token;
  if (token.kind === 'literal' && token.character >= BEYOND_ASCII) {
    throw new RegexError('uses a look-around together with characters beyond ASCII');
  }
  // No header holds a line break, and a path's pattern has been through line-breaks.ts.
  if (source === '.') return setOf(ALPHABET.join(''));
  const written = token.kind === 'literal' ? token.character : membersOf(source);
  const isNegated = source.startsWith('[^');
  const isWide = token.kind === 'set' && holdsBeyondAscii(source);
  const holds = (character: string): boolean => {
    if (character === BEYOND_ASCII) return isWide;
    const cases = ignoreCase ? [character.toLowerCase(), character.toUpperCase()] : [character];
    return isNegated ? cases.every((one) => written.includes(one)) : cases.some((one) => written.includes(one));
  };
  return { kind: 'set', source, members: ALPHABET.filter(holds).join('') };
}

function repeated(body: Node, source: string): Node {
  const [, least, comma, most] = /^\{(\d+)(,)?(\d+)?\}/.exec(source) ?? [];
  const unbounded = Number.POSITIVE_INFINITY;
  if (least !== undefined) return { kind: 'repeat', body, least: +least, most: comma ? +(most ?? unbounded) : +least };
  return { kind: 'repeat', body, least: source.startsWith('+') ? 1 : 0, most: source.startsWith('?') ? 1 : unbounded };
}

/** The alternatives of a pattern whose syntax has been checked. */
export function treeOf(tokens: readonly Token[], ignoreCase: boolean): Sequence[] {
  let sequence: Node[] = [];
  const options = [sequence];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    if (token.kind === 'flags' || (token.kind === 'open' && !/^\((\?:)?$/.test(token.source))) {
      throw new RegexError('uses a look-around together with flags that change along the way');
    }
    if (token.kind === 'bar') {
      sequence = [];
      options.push(sequence);
    } else if (token.kind === 'open') {
      const close = closeOf(tokens, at);
      const inner = treeOf(tokens.slice(at + 1, close), ignoreCase);
      const look = { behind: token.group.endsWith('behind'), negate: token.group.startsWith('not-') };
      const isLook = /ahead|behind/.test(token.group);
      sequence.push(isLook ? { kind: 'look', options: inner, ...look } : { kind: 'choice', options: inner });
      at = close;
    } else if (token.kind === 'repeat') {
      sequence.push(repeated(sequence.pop() as Node, token.source));
    } else if (token.kind === 'start' || token.kind === 'end' || token.kind === 'boundary') {
      sequence.push({ kind: token.kind, source: token.source });
    } else {
      sequence.push(characterNode(token, ignoreCase));
    }
  }
  return options;
}

function mirroredNode(node: Node): Node {
  switch (node.kind) {
    case 'start':
      return { kind: 'end', source: '$' };
    case 'end':
      return { kind: 'start', source: '^' };
    case 'choice':
      return { ...node, options: node.options.map(mirrored) };
    case 'repeat':
      return { ...node, body: mirroredNode(node.body) };
    case 'look':
      return { ...node, options: node.options.map(mirrored), behind: !node.behind };
    default:
      return node;
  }
}

/** What matches the same texts, read backwards. */
export function mirrored(sequence: Sequence): Sequence {
  return sequence.map(mirroredNode).reverse();
}

function spellNode(node: Node): string {
  if (node.kind === 'look') throw new RegexError('has a look-around within another');
  if (node.kind === 'choice') return `(?:${node.options.map(spellTree).join('|')})`;
  if (node.kind !== 'repeat') return node.source;
  const count = `{${node.least},${Number.isFinite(node.most) ? node.most : ''}}`;
  return spellNode(node.body) + ({ '{0,}': '*', '{1,}': '+', '{0,1}': '?' }[count] ?? count);
}

export function spellTree(sequence: Sequence): string {
  return sequence.map(spellNode).join('');
}
