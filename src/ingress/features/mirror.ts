import type { Mirror } from '../../model/route.ts';
import { literalOf } from '../../model/text.ts';
import { PLAIN_SETTINGS } from '../../references/targets.ts';
import { ValueError } from '../../references/value-error.ts';
import { annotation } from '../options/option.ts';
import { matching, onOff } from '../options/parsers.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { resolveDestination, serviceUrl } from '../routes/urls.ts';

export const mirrorOptions = {
  target: annotation('mirror-target', {
    parse: serviceUrl,
    risk: 'High',
    help: 'Gets a copy of each admitted request, usually as `https://host$request_uri`. Its answer is discarded.',
    differs: 'Its scheme and host must be fixed.',
  }),
  host: annotation('mirror-host', {
    parse: matching(/^[\w.-]{1,253}(:\d{1,5})?$/, 'a host name', 'test.example.com'),
    risk: 'High',
    help: "The copy's Host; by default the target's.",
  }),
  body: annotation('mirror-request-body', {
    parse: onOff,
    default: 'on',
    whenInvalid: false,
    help: '`off` leaves the body out of the copy.',
  }),
};

export function buildMirror(context: RouteContext): Mirror | undefined {
  return context.use(mirrorOptions.target, (url) => {
    const settings = { ...PLAIN_SETTINGS, role: 'mirror' } as const;
    const { backend, authority, uri } = resolveDestination(context, url, {
      secure: url.scheme === 'https',
      owner: context,
      option: mirrorOptions.target,
      settings,
    });
    const host = literalOf(authority);
    if (host === undefined || url.scheme === 'client') {
      throw new ValueError('has a scheme or host that varies', 'Write them out.', 'Unsupported');
    }
    return {
      backend,
      uri,
      authority: context.value(mirrorOptions.host) ?? host,
      withBody: context.value(mirrorOptions.body),
    };
  });
}
