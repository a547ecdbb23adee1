import type { FieldPath } from '../../objects/field-path.ts';
import { formatField } from '../../objects/field-path.ts';
import { withoutLongTokens } from '../../support/tokens.ts';
import { MERGE_KEY } from './merge-keys.ts';
import type { Outline } from './positions.ts';

// kubectl takes the last value of a key that is given twice, without a word. So does Portico, with a warning.

const MOST_PER_DOCUMENT = 20;

/** The line is that of the value that counts, within its document. */
export interface DuplicateKey {
  line: number;
  message: string;
}

function* duplicatesIn({ children }: Outline, path: FieldPath): Generator<{ path: FieldPath; line: number }> {
  for (const [name, child] of children ?? []) {
    const inner = [...path, /^\d+$/.test(name) ? Number(name) : name];
    if (child.isRepeated && name !== MERGE_KEY) yield { path: inner, line: child.line };
    yield* duplicatesIn(child, inner);
  }
}

export function duplicateKeys(outline: Outline): DuplicateKey[] {
  const found: DuplicateKey[] = [];
  for (const { path, line } of duplicatesIn(outline, [])) {
    const field = withoutLongTokens(formatField(path));
    const fix = field === 'kind' ? 'If these are two objects, put a line "---" between them.' : 'Remove the others.';
    found.push({
      line,
      message: `${field}: is given more than once. As with kubectl, only this last one counts. ${fix}`,
    });
    if (found.length === MOST_PER_DOCUMENT) break;
  }
  return found.sort((left, right) => left.line - right.line);
}
