import { styleText } from 'node:util';

/** What a terminal would obey, and what would reorder or break the line around it. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line of text, with its control characters spelt out. */
export function printable(text: string): string {
  return text.replace(CONTROLS, escaped);
}

/** For text whose line breaks are ours. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}

/** JSON leaves some control characters as they are. Escaping them changes no value. */
export function toJson(value: unknown): string {
  return printableLines(JSON.stringify(value, undefined, 2));
}

export type Colour = 'red' | 'yellow' | 'green' | 'cyan' | 'bold' | 'dim';

/** Makes the text printable, and colours it if standard output is a terminal that wants colours. */
export function paint(colour: Colour, text: string): string {
  const isColourful = process.stdout.isTTY && process.stdout.hasColors();
  return isColourful ? styleText(colour, printable(text)) : printable(text);
}

export function plural(noun: string): string {
  if (/[^aeiou]y$/.test(noun)) return `${noun.slice(0, -1)}ies`;
  return `${noun}${noun.endsWith('s') ? 'es' : 's'}`;
}

export function counted(count: number, noun: string): string {
  if (count === 1) return `1 ${noun}`;
  return `${count.toLocaleString('en')} ${plural(noun)}`;
}

/** The first few names, and the number of the rest. */
export function someOf(names: readonly string[], most = 3): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** The columns that a report's own sentences keep to. */
export const WIDTH = 120;

/** Breaks text at its spaces. A longer word gets a line of its own. */
export function wrapped(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

export function noteLines(notes: readonly string[]): string[] {
  return notes.map((note) => `${paint('yellow', 'Note:')} ${printable(note)}`);
}

/** Blocks of lines, with a blank line between those that are not empty. */
export function joinSections(sections: readonly string[][]): string {
  const blocks = sections.map((lines) => lines.join('\n').trimEnd());
  return blocks.filter(Boolean).join('\n\n');
}
