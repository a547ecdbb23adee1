import type { BasicAuth } from '../../model/access.ts';
import { passwordFileKey } from '../../references/password-files.ts';
import { ValueError } from '../../references/value-error.ts';
import { annotation } from '../options/option.ts';
import { matching, objectName, oneOf } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';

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

export function buildBasicAuth(context: Context): BasicAuth | undefined {
  const [type, secret] = [context.value(options.type), context.value(options.secret)];
  if (type && !secret) {
    context.fail(options.type, new ValueError('has no auth-secret to go with it', 'Name the Secret.'));
  }
  return context.use(options.secret, (reference) => {
    if (!type) throw new ValueError('has no auth-type to go with it', 'Set auth-type to basic, or remove auth-secret.');
    const { key } = context.named(options.secret, reference);
    const { read, lookups } = context.env;
    const passwords = read.require(lookups.passwordFiles, passwordFileKey(key, context.value(options.secretType)));
    if ('fault' in passwords) throw new ValueError(`names the Secret ${key}, which ${passwords.fault}`, passwords.fix);
    if (passwords.unusable > 0) {
      const message = `${passwords.unusable} of the passwords in ${key} have no known hash, and admit nobody.`;
      context.report(options.secret, 'Unsupported', message, 'Make them with htpasswd -B.');
    }
    return { realm: context.value(options.realm) ?? '', passwordFile: passwords.file };
  });
}
