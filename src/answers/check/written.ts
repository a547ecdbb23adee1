import { ONLY } from '../../incremental/reader.ts';
import { ANNOTATIONS, SETTINGS } from '../../ingress/catalog.ts';
import type { Option } from '../../ingress/options/option.ts';
import { nameOfOption } from '../../ingress/options/option.ts';
import { given, type Values } from '../../ingress/options/values.ts';
import { hostRulesIn, type ParsedIngress } from '../../ingress/parse/host-rule.ts';
import type { ControllerTranslation } from '../survey/survey.ts';

/** The annotation of that name, or else the ConfigMap's key. */
export function optionNamed(name: string): Option<unknown> | undefined {
  return ANNOTATIONS.get(name) ?? SETTINGS.get(name);
}

/** The options of an Ingress, or of the ConfigMap, as they are written. That is how ingress-nginx's rules see them. */
export class WrittenOptions {
  readonly translated: ControllerTranslation;
  /** Absent for the ConfigMap. */
  readonly ingress: ParsedIngress | undefined;

  constructor(translated: ControllerTranslation, ingress?: ParsedIngress) {
    this.translated = translated;
    this.ingress = ingress;
  }

  get values(): Values | undefined {
    return this.ingress?.info.values ?? this.translated.translation.settings.get(ONLY);
  }

  get hosts(): string[] {
    return this.ingress?.hostRules.map(({ host }) => host) ?? [];
  }

  /** The Ingresses that have a rule for one of its hosts, itself included. */
  get neighbours(): WrittenOptions[] {
    const { claims, served } = this.translated.translation;
    const keys = this.hosts.flatMap((host) => hostRulesIn(claims.get(host)).map(({ ingress }) => ingress.key));
    return [...new Set(keys)].map((key) => new WrittenOptions(this.translated, served.get(key)));
  }

  /** The option that a field such as `data[NAME]` sets. */
  optionAt(field: string): Option<unknown> | undefined {
    const lead = this.ingress ? `metadata.annotations[${this.values?.prefix}/` : 'data[';
    if (!field.startsWith(lead)) return undefined;
    return (this.ingress ? ANNOTATIONS : SETTINGS).get(field.slice(lead.length, -1));
  }

  /** What this object itself says, usable or not. */
  own({ annotation, setting }: Option<unknown>): string {
    const { objects, settings = '' } = this.translated;
    const text = this.ingress
      ? objects.ingresses.get(this.ingress.info.key)?.annotations[`${this.values?.prefix}/${annotation}`]
      : objects.configMaps.get(settings)?.data[setting ?? ''];
    return text?.trim() ?? '';
  }

  /**
   * The value in force: this object's own if it is usable, else the ConfigMap's, else the default. Empty if there is
   * none.
   */
  text(name: string): string {
    const option = optionNamed(name);
    if (!option) throw new Error(`No option is named ${name}.`);
    if (this.values && given(this.values, option) !== undefined) return this.own(option);
    return this.ingress ? new WrittenOptions(this.translated).text(name) : (option.default ?? '');
  }

  has(name: string): boolean {
    return this.text(name) !== '';
  }

  number(name: string): number {
    return Number(this.text(name));
  }

  isOn(name: string): boolean {
    return /^(1|t|true|on)$/i.test(this.text(name));
  }

  /**
   * Whether the option is idle because this is a canary, which follows its main Ingress in all but the choice of a pod.
   */
  disregards(option: Option<unknown>): boolean {
    return this.ingress?.info.isCanary === true && option.scope !== 'backend' && !/^canary/.test(nameOfOption(option));
  }
}
