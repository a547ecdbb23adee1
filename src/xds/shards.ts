// A host with many paths has an index, which is a scope that names others: its shards. They are named after their
// contents. So an index never goes before its shards, and an old shard is removed once the proxy has accepted the index.

const SHARD = /^shard \w+ of /;

/** No Host has a space, so no client can ask for this scope. */
export function shardName(index: string, contentHash: string): string {
  return `shard ${contentHash} of ${index}`;
}

export function isShard(scope: string): boolean {
  return SHARD.test(scope);
}

/** The scope of the host that this one belongs to, which for most is itself. */
export function hostScopeOf(scope: string): string {
  return scope.replace(SHARD, '');
}

export function* shardsFirst(scopes: ReadonlySet<string>): Generator<string> {
  for (const name of scopes) if (isShard(name)) yield name;
  for (const name of scopes) if (!isShard(name)) yield name;
}
