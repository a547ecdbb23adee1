import type { ObjectRef } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import type { ConfigMap } from '../../objects/types.ts';
import { likelySpelling } from '../../support/spelling.ts';
import { SETTINGS } from '../catalog.ts';
import { type Values, ValuesBuilder } from '../options/values.ts';
import { UnknownNames } from './unknown-names.ts';

export interface ParsedSettings {
  values: Values;
  problems: Problem[];
}

function unknownKey(object: ObjectRef, name: string): Problem {
  const meant = likelySpelling(name, SETTINGS.keys());
  const fix = meant ? `Did you mean ${meant}?` : 'Remove it, or see docs/configmap.md.';
  const message = 'No setting has this name, so it does nothing.';
  return { object, field: `data[${name}]`, reason: 'UnknownKey', message, fix };
}

/** Parses the controller's ConfigMap. `key` is absent if none is configured, and `configMap` if it does not exist. */
export function parseSettings(key: string | undefined, configMap: ConfigMap | undefined): ParsedSettings {
  const object = { kind: 'ConfigMap', key: key ?? '' } as const;
  const builder = new ValuesBuilder(object);
  const { values, problems } = builder;
  if (key !== undefined && !configMap) {
    const message = 'The ConfigMap does not exist, so the defaults apply.';
    problems.push({
      object,
      field: '',
      reason: 'MissingConfigMap',
      message,
      fix: 'Create it, or correct --configmap.',
    });
  }
  const unknownNames = new UnknownNames(problems);
  for (const name of Object.keys(configMap?.data ?? {}).sort()) {
    const option = SETTINGS.get(name);
    if (option) builder.add(option, configMap?.data[name] ?? '');
    else unknownNames.add(() => unknownKey(object, name));
  }
  return { values, problems };
}
