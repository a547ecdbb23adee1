import { annotation, setting, ValueError } from '../options/option.ts';
import { boolean } from '../options/parsers.ts';

function refuse(): never {
  const fix = 'Put a web application firewall in front of the proxy, then remove this.';
  throw new ValueError('asks for ModSecurity, which stock Envoy lacks', fix, 'Unsupported');
}

const firewall = {
  guards: true,
  ignored: 'unsupported',
  help: 'ModSecurity cannot be run, so asking for it closes the routes.',
} as const;
const offOnly = { ...firewall, parse: (text: string): boolean => boolean(text) && refuse(), default: 'false' };

export const firewallOptions = {
  enable: annotation('enable-modsecurity', { ...offOnly, setting: true }),
  coreRules: annotation('enable-owasp-core-rules', { ...offOnly, setting: 'enable-owasp-modsecurity-crs' }),
  rules: annotation('modsecurity-snippet', { ...firewall, parse: refuse, risk: 'Critical' }),
  globalRules: setting('modsecurity-snippet', {
    parse: (text) => text,
    ignored: 'unsupported',
    help: 'ModSecurity cannot be run.',
  }),
};
