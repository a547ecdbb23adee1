import type { BasicAuth } from '../../model/access.ts';
import { isSupportedHash } from '../../support/password-hashes.ts';
import type { Context } from '../context.ts';
import { annotation, ValueError } from '../options/option.ts';
import { matching, objectName, oneOf } from '../options/parsers.ts';

export const basicAuthOptions = {
  type: annotation('auth-type', {
    parse: (text) => {
      if (oneOf('basic', 'digest')(text) === 'basic') return 'basic';
      throw new ValueError('asks for digest authentication, which Envoy lacks', 'Use basic, over TLS.', 'Unsupported');
    },
    guards: true,
    help: '`basic` asks for a password from `auth-secret`, and keeps it from the backend.',
    differs: '`digest` cannot be done, and closes the routes.',
  }),
  secret: annotation('auth-secret', {
    parse: objectName,
    names: 'Secret',
    guards: true,
    risk: 'Medium',
    help: 'Holds the users, with apr1, bcrypt, crypt, `{SHA}`, `{SSHA}` or `{PLAIN}` passwords.',
    differs: 'Without `auth-type` it closes the routes instead of leaving them open.',
  }),
  secretType: annotation('auth-secret-type', {
    parse: oneOf('auth-file', 'auth-map'),
    default: 'auth-file',
    guards: true,
    help: '`auth-file` reads an htpasswd file from the key `auth`; `auth-map` has a key for each user.',
  }),
  realm: annotation('auth-realm', {
    parse: matching(/^[^\p{Cc}"\\]{1,500}$/u, 'one line of text without quotes', 'Staff only'),
    risk: 'Medium',
    help: 'The realm in the challenge.',
  }),
};

const options = basicAuthOptions;

function usersIn(context: Context, key: string, data: Record<string, string>): [user: string, hash: string][] {
  if (context.value(options.secretType) === 'auth-map') {
    return Object.keys(data)
      .sort()
      .map((user) => [user, data[user]?.trim().split('\n')[0] ?? '']);
  }
  if (data.auth === undefined) {
    const fix = 'Store the htpasswd file under that key, or set auth-secret-type to auth-map.';
    throw new ValueError(`names the Secret ${key}, which has no key "auth"`, fix);
  }
  const lines = data.auth.split('\n').map((line) => line.trim());
  return lines.filter((line) => /^[^#:][^:]*:/.test(line)).map((line) => line.split(':', 2) as [string, string]);
}

export function basicAuthOf(context: Context): BasicAuth | undefined {
  const [type, secret] = [context.value(options.type), context.value(options.secret)];
  if (type && !secret) {
    context.fail(options.type, new ValueError('has no auth-secret to go with it', 'Name the Secret.'));
  }
  return context.use(options.secret, (reference) => {
    if (!type) throw new ValueError('has no auth-type to go with it', 'Set auth-type to basic, or remove auth-secret.');
    const { key, data } = context.named(options.secret, reference);
    const users = usersIn(context, key, data);
    const usable = users.filter(([, hash]) => isSupportedHash(hash));
    if (usable.length < users.length) {
      const message = `${users.length - usable.length} of the passwords in ${key} have no known hash, and admit nobody.`;
      context.report(options.secret, 'Unsupported', message, 'Make them with htpasswd -B.');
    }
    const passwordFile = usable.map(([user, hash]) => `${user}:${hash}\n`).join('');
    return { realm: context.value(options.realm) ?? '', passwordFile };
  });
}
