import { CORE_SCHEMA, defineScalarTag, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { UserError } from '../../support/errors.ts';
import { splitDocuments } from '../../support/split-documents.ts';
import { lineAt } from '../../support/text-files.ts';

// KubeConfig's own parser refuses repeated keys and further documents, which kubectl accepts, and quotes tokens.

const MAX_VALUES = 1_000_000;

/** A scalar with an unknown tag is text, as it is for kubectl. */
const anyTag = defineScalarTag('', { matchByTagPrefix: true, identify: () => false, resolve: (source) => source });
const SCHEMA = CORE_SCHEMA.withTags(mergeTag, anyTag);

/** The first document that is not empty. What follows it is not read. */
export function firstDocument(path: string, file: string): unknown {
  for (const { text, line } of splitDocuments(file)) {
    let content: unknown;
    try {
      [content = null] = loadAll(text, { schema: SCHEMA, json: true, maxTotalMergeKeys: MAX_VALUES });
    } catch (error) {
      // The parser's own words can quote a token.
      const position = (error instanceof YAMLException && error.mark?.position) || 0;
      const place = `${path}:${line + lineAt(text, position) - 1}`;
      throw new UserError(`${place}: not valid YAML. Check the indentation, the quoting and any alias.`);
    }
    if (content !== null) return withAliasesExpanded(path, content);
  }
  return undefined;
}

function withAliasesExpanded(path: string, content: unknown): unknown {
  let values = 0;
  const count = (_key: string, value: unknown): unknown => {
    if (++values > MAX_VALUES) throw new RangeError('too many values');
    return value;
  };
  try {
    return JSON.parse(JSON.stringify(content, count));
  } catch {
    throw new UserError(`${path}: a YAML alias expands too far. Write its value out.`);
  }
}
