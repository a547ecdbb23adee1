// All names that a request can ask for fall into classes that neither model tells apart.

import { MAIN_FLEET } from '../../model/fleet.ts';
import { ANY_DEPTH, CATCH_ALL } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { oneLabelUnder } from '../../model/route.ts';
import { inTextOrder } from './spelling.ts';

export interface NameClass {
  /** One of its names, which stands for all. */
  sample: string;
  isExact: boolean;
  /** The patterns of `oneLabelUnder` that all of its names pass or fail alike. */
  depthTests: ReadonlySet<string>;
}

function namesIn({ hosts, serverNames }: Model): Set<string> {
  const own = [...hosts.values(), ...serverNames.values()].filter(({ fleet }) => fleet === MAIN_FLEET);
  return new Set(own.map(({ name }) => name));
}

function unusedLabel(names: readonly string[]): string {
  const used = new Set(names.flatMap((name) => name.split('.')));
  let label = 'other';
  for (let count = 2; used.has(label); count++) label = `other${count}`;
  return label;
}

function depthTestOf(wildcard: string): string[] {
  const condition = oneLabelUnder(wildcard.replace(/^\*+/, ''));
  return 'test' in condition && 'matches' in condition.test ? [condition.test.matches.source] : [];
}

/**
 * The classes, by the name that they are reported under. A one-label wildcard on one side and one of any depth on the
 * other are one host, under the old side's name.
 */
export function nameClassesOf(old: Model, next: Model): Map<string, NameClass[]> {
  const [before, after] = [namesIn(old), namesIn(next)];
  const names = [...new Set([...before, ...after])].sort(inTextOrder);
  const label = unusedLabel(names);
  const depthTests = new Set(names.filter((name) => name.startsWith('*')).flatMap(depthTestOf));
  const classes = new Map<string, NameClass[]>();
  const add = (choices: string[], sample: string, isExact = false): void => {
    const name = choices.find((one) => before.has(one)) ?? choices.find((one) => after.has(one)) ?? sample;
    const known = classes.get(name) ?? [];
    if (!known.some((other) => other.sample === sample)) classes.set(name, [...known, { sample, isExact, depthTests }]);
  };
  for (const name of names) {
    if (name.startsWith('*')) {
      const suffix = name.replace(/^\*+\./, '');
      const [oneLabel, anyDepth] = [`*.${suffix}`, ANY_DEPTH + suffix];
      add([oneLabel, anyDepth], `${label}.${suffix}`);
      if (name === anyDepth) add([anyDepth, oneLabel], `deeper.${label}.${suffix}`);
    } else {
      add([name], name === CATCH_ALL ? label : name, name !== CATCH_ALL);
    }
  }
  return new Map([...classes].sort(([left], [right]) => inTextOrder(left, right)));
}
