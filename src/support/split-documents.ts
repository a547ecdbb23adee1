import { countLineBreaks } from './text-files.ts';

/** YAML forbids these markers at the start of a line anywhere else, even within a scalar. */
const YAML_BOUNDARY = /(?:^|\n)(?:(?:---|\.\.\.)(?=[ \t\n]|$)|%YAML [^\n]*)/g;
/** Also finds where one JSON object follows another, as in the output of jq. */
const JSON_BOUNDARY = new RegExp(`${YAML_BOUNDARY.source}|(?<=\\})[ \\t\\n]*\\n(?=\\{)`, 'g');

export interface DocumentText {
  text: string;
  /** The line of the file on which the text begins. */
  line: number;
}

/** Finds a file's documents without parsing them, so that an edit costs only the documents that it touches. */
export function splitDocuments(file: string): DocumentText[] {
  const documents: DocumentText[] = [];
  let start = 0;
  let line = 1;
  const takeUpTo = (end: number): void => {
    const text = file.slice(start, end);
    if (/\S/.test(text)) documents.push({ text, line });
  };
  for (const boundary of file.matchAll(/^\s*\{/.test(file) ? JSON_BOUNDARY : YAML_BOUNDARY)) {
    // The line break before a marker may be the last character of a block scalar.
    takeUpTo(boundary.index + (boundary[0].startsWith('\n') ? 1 : 0));
    const next = boundary.index + boundary[0].length;
    line += countLineBreaks(file, start, next);
    start = next;
  }
  takeUpTo(file.length);
  return documents;
}
