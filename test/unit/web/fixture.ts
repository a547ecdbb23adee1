// The page's JSON for a `World`, without a server.
import type { PageSource } from '../../../src/web/source.ts';
import { VIEWS } from '../../../src/web/views.ts';
import type { World } from '../ingress/fixture.ts';

export function sourceOf(world: World): PageSource {
  return {
    routing: { ...world.translation, model: world.model, ingresses: world.objects.ingresses, objects: world.objects },
    scheduler: { whenConsistent: async (read) => read() },
    proxies: () => [],
    isReady: () => true,
    lostWatches: () => [],
  };
}

export async function view(world: World, name: string, query: Record<string, string> = {}) {
  return JSON.parse(JSON.stringify(await VIEWS.get(`/api/${name}`)?.(sourceOf(world), new URLSearchParams(query))));
}

/** Those of every page. */
export async function rowsOf(world: World, name: string, q = '') {
  const { rows, total } = await view(world, name, { q });
  for (let page = 2; rows.length < total; page++) rows.push(...(await view(world, name, { q, page: `${page}` })).rows);
  return rows;
}
