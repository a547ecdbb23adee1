import { annotation } from '../options/option.ts';
import { boolean, cookieName, integer, matching, oneOf } from '../options/parsers.ts';

const scope = 'backend';

export const affinityOptions = {
  affinity: annotation('affinity', {
    parse: oneOf('cookie'),
    scope,
    help: 'Keeps each client on one pod, by a cookie.',
  }),
  mode: annotation('affinity-mode', {
    parse: oneOf('balanced', 'persistent'),
    default: 'balanced',
    scope,
    risk: 'Medium',
    help: '`balanced` moves some clients when pods are added; `persistent` moves one only when its pod goes.',
    differs: "A `persistent` cookie holds the pod's address, in hex.",
  }),
  canaryBehavior: annotation('affinity-canary-behavior', {
    parse: oneOf('sticky', 'legacy'),
    default: 'sticky',
    scope,
    help: 'On a canary: `sticky` keeps a client on its side, and `legacy` draws the side for each request.',
  }),
  name: annotation('session-cookie-name', {
    parse: cookieName,
    default: 'INGRESSCOOKIE',
    scope,
    risk: 'Medium',
    help: "The cookie's name.",
  }),
  path: annotation('session-cookie-path', {
    parse: matching(/^[\x21-\x3a\x3c-\x7e]{1,1000}$/, 'a path', '/app'),
    scope,
    risk: 'Medium',
    help: "The cookie's Path; by default the Ingress's path.",
  }),
  domain: annotation('session-cookie-domain', {
    parse: matching(/^[\w.-]{1,254}$/, 'a domain', '.example.com'),
    scope,
    risk: 'Medium',
    help: "The cookie's Domain.",
  }),
  maxAge: annotation('session-cookie-max-age', {
    parse: integer(),
    scope,
    risk: 'Medium',
    help: 'Max-Age, in seconds.',
  }),
  expires: annotation('session-cookie-expires', {
    parse: integer(),
    scope,
    risk: 'Medium',
    help: 'Sets Expires that many seconds ahead.',
  }),
  sameSite: annotation('session-cookie-samesite', {
    parse: oneOf('None', 'Lax', 'Strict'),
    scope,
    help: "The cookie's SameSite.",
  }),
  conditionalSameSite: annotation('session-cookie-conditional-samesite-none', {
    parse: boolean,
    default: 'false',
    scope,
    help: 'Leaves out `SameSite=None` for old browsers that mishandle it.',
  }),
  secure: annotation('session-cookie-secure', {
    parse: boolean,
    default: 'false',
    scope,
    help: 'Marks the cookie Secure on plain HTTP too.',
  }),
  changeOnFailure: annotation('session-cookie-change-on-failure', {
    parse: boolean,
    default: 'false',
    scope,
    help: 'Moves a client for good when its pod fails a request.',
    differs:
      'A failed attempt is always retried on another pod. `true` makes the cookie `persistent`, so that it follows.',
  }),
};
