// The host of a URL is never looked up under the pod's search domains: a wildcard record in one of them would get the
// requests, with clients' cookies, and would decide who is admitted.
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

/** The name to ask DNS for. `name` is the host of the URL in `option`, whose owner is told if it is too short. */
export function absoluteName(name: string, context: Context, option: Option<unknown>): string {
  const { clusterDomain } = context.env.controller;
  if (/^[^.]+\.[^.]+\.(.+\.)?(svc|pod)$/.test(name)) return `${name}.${clusterDomain}`;
  // Two labels are not completed: whoever could make the namespace `com` would then get the requests for example.com.
  const meant = serviceMeantBy(name, context, option);
  if (meant !== undefined) {
    const [namespace, service] = splitKey(meant);
    const message = `The host ${name} is looked up as it stands, so it does not lead to the Service ${meant}.`;
    context.report(option, 'ShortServiceName', message, `Write ${service}.${namespace}.svc.${clusterDomain}.`);
  }
  return name;
}
