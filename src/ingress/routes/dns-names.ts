import { objectKey, splitKey } from '../../objects/keys.ts';
import type { Option } from '../options/option.ts';
import type { Context } from './context.ts';

/** The Service that a name of one or two labels would have led to through the search list. */
function serviceMeantBy(name: string, context: Context, option: Option<unknown>): string | undefined {
  const [ownNamespace] = splitKey(context.valuesFor(option).owner.key);
  const [service = '', namespace = ownNamespace, ...rest] = name.split('.');
  const key = objectKey(namespace, service);
  return rest.length === 0 && context.env.read.get(context.env.lookups.objects.services, key) ? key : undefined;
}

/**
 * Tells the owner of the URL in `option` if its host is too short to lead to the Service that it seems to mean. Two
 * labels are not completed: whoever could make the namespace `com` would then get the requests for example.com.
 */
export function reportShortName(name: string, context: Context, option: Option<unknown>): void {
  const meant = serviceMeantBy(name, context, option);
  if (meant === undefined) return;
  const [namespace, service] = splitKey(meant);
  const message = `The host ${name} is looked up as it stands, so it does not lead to the Service ${meant}.`;
  const fix = `Write ${service}.${namespace}.svc.${context.env.controller.clusterDomain}.`;
  context.report(option, 'ShortServiceName', message, fix);
}
