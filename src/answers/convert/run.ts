import type { Answer, AnswerFlags } from '../answer.ts';
import { onCluster, readSoundFiles, refuseClusterFlags } from '../survey/inputs.ts';
import { onTheirOwn } from '../survey/read-files.ts';
import type { CommandLine } from '../survey/workload-flags.ts';
import { type Conversion, type ConversionOptions, convertIngresses } from './conversion.ts';
import { yamlOfConverted } from './objects/manifests.ts';
import { conversionText } from './text.ts';

export type ConvertFlags = AnswerFlags & ConversionOptions;

async function conversionFor(
  paths: readonly string[],
  flags: ConvertFlags,
  commandLine: CommandLine,
): Promise<Conversion> {
  if (paths.length === 0) {
    return onCluster(flags, { backends: true }, (cluster) => convertIngresses(cluster, flags, commandLine));
  }
  refuseClusterFlags(flags, 'To convert what the cluster has, give no path.');
  return convertIngresses(onTheirOwn(await readSoundFiles(paths)), flags, commandLine);
}

export async function runConvert(
  paths: readonly string[],
  flags: ConvertFlags,
  commandLine: CommandLine,
): Promise<Answer> {
  const conversion = await conversionFor(paths, flags, commandLine);
  const { hosts } = conversion;
  return {
    json: conversion,
    text: () => yamlOfConverted(conversion.objects).trimEnd(),
    report: () => conversionText(conversion),
    exitCode: hosts.length > 0 && hosts.every(({ verdict }) => verdict === 'identical') ? 0 : 1,
  };
}
