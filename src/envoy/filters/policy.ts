import { type Access, type ExternalAuth, type Login, loginsOf } from '../../model/access.ts';
import { SUCCESS_STATUSES } from '../../model/headers.ts';
import { checksIdentity } from '../../model/identity.ts';
import type { Forward } from '../../model/route.ts';
import { unlessBlank, unlessEmpty } from '../../support/unless-empty.ts';
import type { Formats } from '../formats/formats.ts';
import type { RouteRendering } from '../routes/route-rendering.ts';
import { passwordSettings, settingsForFirstScript } from './basic-auth.ts';
import type { Filter } from './filter.ts';
import { identitySettings } from './jwt.ts';
import { idleLuaFilter, luaProgram, luaScript, runLua } from './lua.ts';
import { changeSettings } from './response-changes.ts';

// The settings that envoy/policy/ reads.

const SCRIPT = 'policy';

/** For the route of error pages. */
export const ERROR_PAGE_SCRIPT = {
  policy: runLua('error-page'),
};

function externalSettings(
  { backend, method, authority, uri, headers, cache, exposes }: ExternalAuth,
  formats: Formats,
): object {
  return {
    cluster: backend.id,
    address: backend.label,
    method,
    authority: formats.forLua(authority),
    uri: formats.forLua(uri),
    headers: headers.map((edit) => (edit.action === 'remove' ? edit : { ...edit, value: formats.forLua(edit.value) })),
    exposes: exposes && [...exposes, 'set-cookie'],
    cache: cache && { key: formats.forLua(cache.key), secondsByStatus: cache.secondsByStatus },
  };
}

function loginSettings({ basic, external, signIn }: Login, formats: Formats): object {
  return {
    passwords: basic && passwordSettings(basic),
    external: external && externalSettings(external, formats),
    signIn: signIn && formats.forLua(signIn),
  };
}

function accessSettings(access: Access, formats: Formats): object | undefined {
  const { basic, external, anyOf, otherLogins } = access;
  if (!basic && !external && !otherLogins) return undefined;
  return {
    ...loginSettings(access, formats),
    anyOf,
    others: otherLogins?.map((login) => loginSettings(login, formats)),
    ...(basic && settingsForFirstScript(basic, external !== undefined)),
  };
}

function forwardSettings({ affinity, hash, mirrors, rewrite, responseRewrites }: Forward, formats: Formats): object {
  const location = responseRewrites?.location;
  const bodiless = mirrors?.find(({ withBody }) => !withBody);
  return {
    affinity,
    hash: hash && { key: formats.forLua(hash.key), spread: hash.spread },
    mirror: bodiless && {
      cluster: bodiless.backend.id,
      authority: formats.forLua([bodiless.authority ?? { fact: 'authority' }]),
      uri: formats.forLua(bodiless.uri ?? [{ fact: 'rawUri' }]),
    },
    location: location && formats.forLua(location.to),
    dropQuery: rewrite?.dropQuery,
  };
}

function responseSettings(
  { route: { action, access, errorPages }, heldEdits }: RouteRendering,
  changes?: object,
): object | undefined {
  const { affinity, responseRewrites } = action.kind === 'forward' ? action : ({} as Partial<Forward>);
  const services = loginsOf(access).flatMap(({ external }) => external ?? []);
  return unlessBlank({
    successes: heldEdits.length > 0 || services.length > 0 ? SUCCESS_STATUSES : undefined,
    held: unlessEmpty(heldEdits.map(({ action, name }) => ({ action, name }))),
    alwaysSetCookies: services.length > 0 ? services.some(({ alwaysSetCookies }) => alwaysSetCookies) : undefined,
    keepsChallenge: errorPages?.statuses.includes(401) || undefined,
    affinity: affinity && { mode: affinity.mode, tracksSide: affinity.tracksSide },
    locationFrom: responseRewrites?.location?.from,
    cookieDomain: responseRewrites?.cookieDomain,
    cookiePath: responseRewrites?.cookiePath,
    changes,
  });
}

/** It has no default script, so a route that names none runs no Lua. */
export const policy: Filter = {
  name: 'policy',
  idleUnlessTold: true,
  config: () =>
    idleLuaFilter(SCRIPT, {
      [SCRIPT]: luaProgram(SCRIPT),
      'error-page': luaScript('error-page', { credentials: 'policy/credentials.lua' }),
    }),
  forRoute(context) {
    const { route, formats } = context;
    const changes = route.responseChanges && changeSettings(route.responseChanges, formats);
    const request = unlessBlank({
      clear: route.clearedPrefixes,
      keep: changes?.keep,
      identity: checksIdentity(route.access) ? identitySettings(route.access) : undefined,
      access: route.access && accessSettings(route.access, formats),
      expose: unlessEmpty(formats.takeExposed()),
      ...(route.action.kind === 'forward' && forwardSettings(route.action, formats)),
    });
    const filter_context = unlessBlank({ request, response: responseSettings(context, changes?.settings) });
    return filter_context && runLua(SCRIPT, filter_context);
  },
};
