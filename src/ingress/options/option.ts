// How an annotation or a ConfigMap key is declared. Parsing, validation and the reference pages all follow from that.
import { ValueError } from '../../references/value-error.ts';

/** A fault in a number, a switch or a choice among words: a place where nobody means to put a secret. */
export class SimpleValueError extends ValueError {}

/** Throws a `ValueError`. Given `skip`, a list passes its faulty items to that instead, so long as some are sound. */
export type Parser<T> = (text: string, skip?: (fault: ValueError) => void) => T;

export const RISKS = ['Low', 'Medium', 'High', 'Critical'] as const;
export type Risk = (typeof RISKS)[number];

/** How the behaviour compares with ingress-nginx's. */
export type Support = 'same' | 'different' | 'no effect' | 'unsupported';

interface Declaration<T> {
  parse: Parser<T>;
  /** The default, as a user would write it. */
  default?: string;
  help: string;
  /** Says how it differs from ingress-nginx, if it does. */
  differs?: string;
  /** Accepted and ignored, either because Envoy has no need of it or because it cannot be done. */
  ignored?: 'no effect' | 'unsupported';
  /**
   * The option protects its routes. A value that cannot be used closes them with 503, instead of the default applying.
   */
  guards?: true;
  /** An empty value replaces the default, where otherwise it counts as absent. */
  mayBeEmpty?: true;
  /** What a value that does not parse counts as, where that is safer than the default. */
  whenInvalid?: NoInfer<T>;
}

interface AnnotationDeclaration<T> extends Declaration<T> {
  /** What the annotation applies to; `path` unless given. */
  scope?: 'path' | 'host' | 'backend';
  /** Compared with the ConfigMap's `annotations-risk-level`; `Low` unless given. */
  risk?: Risk;
  /** The ConfigMap key that gives every Ingress a default; `true` if it has the annotation's name. */
  setting?: true | string;
  /** The value names an object of this kind. */
  names?: 'Secret' | 'ConfigMap';
}

/** An annotation, a ConfigMap key, or both. */
export interface Option<T> extends Omit<AnnotationDeclaration<T>, 'setting'> {
  /** The annotation's name, without the prefix. */
  annotation?: string;
  /** The ConfigMap's key. */
  setting?: string;
  /** The parsed default. */
  fallback: T;
}

type WithDefault = { default: string };

function declare<T>(declaration: Omit<Option<T>, 'fallback'>): Option<T | undefined> {
  const fallback = declaration.default === undefined ? undefined : declaration.parse(declaration.default);
  return { ...declaration, fallback };
}

export function annotation<T>(name: string, declaration: AnnotationDeclaration<T> & WithDefault): Option<T>;
export function annotation<T>(name: string, declaration: AnnotationDeclaration<T>): Option<T | undefined>;
export function annotation<T>(name: string, declaration: AnnotationDeclaration<T>): Option<T | undefined> {
  const key = declaration.setting === true ? name : declaration.setting;
  return declare({ ...declaration, annotation: name, setting: key });
}

type SettingDeclaration<T> = Declaration<T> & Pick<AnnotationDeclaration<T>, 'names'>;

export function setting<T>(name: string, declaration: SettingDeclaration<T> & WithDefault): Option<T>;
export function setting<T>(name: string, declaration: SettingDeclaration<T>): Option<T | undefined>;
export function setting<T>(name: string, declaration: SettingDeclaration<T>): Option<T | undefined> {
  return declare({ ...declaration, setting: name });
}

export function supportOf(option: Option<unknown>): Support {
  return option.ignored ?? (option.differs ? 'different' : 'same');
}

/** The annotation's name, or else the ConfigMap's key. */
export function nameOfOption({ annotation, setting }: Option<unknown>): string {
  return annotation ?? setting ?? '';
}
