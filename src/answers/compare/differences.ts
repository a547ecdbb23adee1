import { type Aspects, HEADER } from './aspects.ts';

export interface AnswerDifference {
  aspect: 'status' | 'redirect' | 'certificate' | 'header';
  header?: string;
  /** The values seen. `null` stands for an answer without one. */
  old: Value[];
  new: Value[];
}

type Value = string | null;

/** The answers of both proxies to one request, which may have been repeated. */
export interface AnswerSamples {
  old: Aspects[];
  new: Aspects[];
}

const distinct = (values: Value[]): Value[] => [...new Set(values)].sort();

/** What is left to compare of a value that changes from one answer to the next. */
function steadyPart(name: string, value: Value): Value {
  if (value === null) return null;
  if (name === 'redirect') return value.replace(/([?&][^=&]*=)[^&]*/g, '$1…');
  return name.startsWith(HEADER) ? '(varies)' : value;
}

function differenceIn(name: string, samples: AnswerSamples, sides: number): AnswerDifference | undefined {
  const seenIn = (answers: Aspects[]): Value[] => distinct(answers.map((aspects) => aspects.get(name) ?? null));
  const seen = [seenIn(samples.old), seenIn(samples.new)];
  const varies = seen.some((values) => values.length > sides);
  const [old = [], now = []] = varies ? seen.map((values) => distinct(values.map((v) => steadyPart(name, v)))) : seen;

  // Chance decides which side of a canary answers, so there one value in common is agreement.
  const mustBeSame = name === 'status' && sides === 1;
  const agrees = mustBeSame ? old.join() === now.join() : old.some((value) => now.includes(value));
  if (agrees) return undefined;
  if (name.startsWith(HEADER)) return { aspect: 'header', header: name.slice(HEADER.length), old, new: now };
  return { aspect: name as AnswerDifference['aspect'], old, new: now };
}

/** `sides` is the number of backends that share the route, each of which may answer in its own way. */
export function differencesIn(samples: AnswerSamples, sides: number): AnswerDifference[] {
  const names = new Set([...samples.old, ...samples.new].flatMap((aspects) => [...aspects.keys()]));
  const found = [...names].flatMap((name) => differenceIn(name, samples, sides) ?? []);
  // Answers of different kinds have different headers as a matter of course.
  const statusDiffers = found.some(({ aspect }) => aspect === 'status');
  const isWorthTelling = ({ aspect, old, new: now }: AnswerDifference): boolean =>
    aspect !== 'header' && (aspect !== 'certificate' || ![...old, ...now].includes(null));
  return statusDiffers ? found.filter(isWorthTelling) : found;
}
