import { readdirSync, readFileSync } from 'node:fs';
import { inPackage } from '../../support/package-files.ts';
import type { DataSource, Packed } from '../api/generated.ts';
import { pack } from '../api/pack.ts';

const DIRECTORY = inPackage('envoy/');

const sources = new Map<string, string>();

/** Envoy keeps a copy for each filter chain, so comments and indentation go. Line numbers stay. */
function read(path: string): string {
  const source = sources.get(path) ?? readFileSync(new URL(path, DIRECTORY), 'utf8').replace(/^ *(--.*)?/gm, '');
  sources.set(path, source);
  return source;
}

const asModule = (name: string, path: string): string => `package.preload["${name}"] = function()\n${read(path)}end\n`;

/** The script, with the files that it requires. They are beside it, unless `elsewhere` has their paths. */
export function luaScript(name: string, elsewhere: Record<string, string> = {}): DataSource {
  const source = read(`${name}.lua`);
  const modules = [...source.matchAll(/require\("([\w-]+)"\)/g)].map(([, other = '']) =>
    asModule(other, elsewhere[other] ?? `${other}.lua`),
  );
  return { inline_string: modules.join('') + source };
}

/** The folder's `main.lua`, with its other files as modules that can be required. */
export function luaProgram(folder: string): DataSource {
  const files = readdirSync(new URL(folder, DIRECTORY)).filter((name) => name.endsWith('.lua') && name !== 'main.lua');
  const modules = files.sort().map((file) => asModule(file.slice(0, -'.lua'.length), `${folder}/${file}`));
  return { inline_string: modules.join('') + read(`${folder}/main.lua`) };
}

/** Filter chains share one VM for each script, and only a script that says so changes the route. */
export function luaSettings(name: string): { shared_vm_id: string; clear_route_cache: boolean } {
  return { shared_vm_id: name, clear_route_cache: false };
}

/** A filter that runs `envoy/NAME.lua` on every request. The script finds its settings in `filterContext()`. */
export function luaFilter(name: string, filter_context?: object, elsewhere?: Record<string, string>): Packed {
  const default_source_code = luaScript(name, elsewhere);
  return pack('envoy.extensions.filters.http.lua.v3.Lua', {
    default_source_code,
    filter_context,
    ...luaSettings(name),
  });
}

/** A filter without a default script, which runs nothing until a host or route names one with `runLua`. */
export function idleLuaFilter(vm: string, source_codes: Record<string, DataSource>): Packed {
  return pack('envoy.extensions.filters.http.lua.v3.Lua', { source_codes, ...luaSettings(vm) });
}

export function runLua(name: string, filter_context?: object): Packed {
  return pack('envoy.extensions.filters.http.lua.v3.LuaPerRoute', { name, filter_context });
}
