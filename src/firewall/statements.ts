// Splits SecLang into its directives, as ModSecurity's lexer does.

export interface Statement {
  line: number;
  name: string;
  /** Without the double quotes around them. A quote within one keeps its backslash. */
  args: string[];
  /** It has a quote that is never closed, or that begins inside a word. */
  hasStrayQuote?: true;
}

const TOKEN = new RegExp(
  [
    // A rule that is commented out on its first line stays so on those that continue it.
    String.raw`(?<skipped>#[ \t]*Sec(?:Rule|Action)\b(?:.*\\[ \t]*\n)*.*|#.*|[^\S\n]+|\\[ \t]*\n)`,
    String.raw`(?<end>\n)`,
    String.raw`"(?<quoted>(?:[^"\\]|\\[^])*)"`,
    String.raw`(?<bare>(?:[^\s\\]|\\(?![ \t]*\n))+)`,
  ].join('|'),
  'gy',
);

/** Folded YAML puts several directives on one line, which ModSecurity accepts. */
const DIRECTIVE_NAME = /^(Sec[A-Z][A-Za-z]+|Include)$/;

const CONTINUATION = /\\[ \t]*\n[ \t]*/g;

export function statementsIn(text: string): Statement[] {
  const statements: Statement[] = [];
  let current: Statement | undefined;
  let line = 1;
  for (const { 0: token, groups = {} } of text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .matchAll(TOKEN)) {
    const { end, quoted, bare } = groups;
    const word = bare ?? quoted?.replace(CONTINUATION, '');
    if (end || DIRECTIVE_NAME.test(bare ?? '')) current = undefined;
    if (word !== undefined) {
      if (current) current.args.push(word);
      else statements.push({ line, name: word, args: [] });
      current = statements.at(-1);
      if (current && bare?.includes('"')) current.hasStrayQuote = true;
    }
    line += token.split('\n').length - 1;
  }
  return statements;
}
