// Stock Envoy has no ModSecurity. Routes on which it might refuse a request are closed, and the others are served.
import { ValueError } from '../../references/value-error.ts';
import { annotation, setting } from '../options/option.ts';
import { boolean } from '../options/parsers.ts';
import { valueIn } from '../options/values.ts';
import type { Context } from '../routes/context.ts';

/** What a snippet of rules does to the engine. */
interface Rules {
  /** The last `SecRuleEngine`, if there is one. */
  engine?: 'on' | 'detecting' | 'off';
  /** A rule, or a file that cannot be seen, may turn the engine on for a request. */
  mayEnforce: boolean;
}

/** The files in ingress-nginx's image. The first sets DetectionOnly, and the others leave the engine alone. */
const STOCK_SETTINGS = /^Include\s+"?\/etc\/nginx\/modsecurity\/modsecurity\.conf"?$/i;
const STOCK_RULES =
  /^Include\s+"?\/etc\/nginx\/owasp-modsecurity-crs\/(nginx-modsecurity\.conf|crs-setup\.conf|rules\/[\w*.-]+)"?$/i;
const UNSEEN_RULES = /^Include\s|\sInclude\s+"?\/|SecRemoteRules/i;

/** Whatever is not understood for certain counts as turning the engine on. */
function afterDirective(rules: Rules, directive: string): Rules {
  if (/^SecRuleEngine\s+"?Off"?$/i.test(directive)) return { ...rules, engine: 'off' };
  if (/^SecRuleEngine\s+"?DetectionOnly"?$/i.test(directive)) return { ...rules, engine: 'detecting' };
  if (STOCK_SETTINGS.test(directive)) return rules.engine === 'on' ? rules : { ...rules, engine: 'detecting' };
  if (STOCK_RULES.test(directive)) return rules;
  if (UNSEEN_RULES.test(directive)) return { engine: 'on', mayEnforce: true };
  return {
    engine: /SecRuleEngine/i.test(directive) ? 'on' : rules.engine,
    mayEnforce: rules.mayEnforce || /ruleEngine\s*=\s*['"]?On/i.test(directive),
  };
}

function readRules(text: string): Rules {
  // A `';` ends the quotes that ingress-nginx puts around the rules, so any nginx directive may follow.
  if (/(?<!\\)'\s*;/.test(text)) return { engine: 'on', mayEnforce: true };
  const lines = text.split('\n').map((line) => line.trim());
  const uncommented = lines.filter((line) => !line.startsWith('#')).join('\n');
  const directives = uncommented.replaceAll('\\\n', '').split('\n');
  return directives.reduce(afterDirective, { mayEnforce: false });
}

const RULES_HELP =
  'Only `SecRuleEngine`, `ctl:ruleEngine` and `Include` are read, to tell whether ModSecurity might block.';

export const firewallOptions = {
  enable: annotation('enable-modsecurity', {
    parse: boolean,
    default: 'false',
    setting: true,
    guards: true,
    help: 'Asks for ModSecurity, which only detects unless a `modsecurity-snippet` turns its engine on.',
    differs:
      'ModSecurity cannot be run. Routes on which it might block are closed, and the others are served unchecked.',
  }),
  coreRules: annotation('enable-owasp-core-rules', {
    parse: boolean,
    default: 'false',
    setting: 'enable-owasp-modsecurity-crs',
    ignored: 'unsupported',
    help: 'ModSecurity cannot be run.',
  }),
  rules: annotation('modsecurity-snippet', { parse: readRules, guards: true, risk: 'Critical', help: RULES_HELP }),
  globalRules: setting('modsecurity-snippet', { parse: readRules, guards: true, help: RULES_HELP }),
};

const options = firewallOptions;

/** Closes the route if ModSecurity might have refused a request to it. */
export function checkFirewall(context: Context): void {
  if (!context.value(options.enable)) return;
  const own = context.value(options.rules);
  const isOnEverywhere = valueIn(context.env.settings, options.enable);
  const global = isOnEverywhere ? context.value(options.globalRules) : undefined;
  const engine = own?.engine ?? global?.engine ?? 'detecting';
  if (engine === 'off') return;
  if (engine === 'on' || own?.mayEnforce || global?.mayEnforce) {
    const fix = 'Put a web application firewall in front of the proxy, then remove this.';
    const fault = new ValueError('lets ModSecurity block requests, and stock Envoy lacks it', fix, 'Unsupported');
    context.fail(own?.engine === 'on' || own?.mayEnforce ? options.rules : options.globalRules, fault);
    return;
  }
  const message =
    'Stock Envoy lacks ModSecurity. Here it would only detect, so requests are served, and no findings are logged.';
  const fix =
    "If ingress-nginx's pods mount a modsecurity.conf that turns the engine on, put a firewall in front first.";
  context.report(options.enable, 'Unsupported', message, fix);
}
