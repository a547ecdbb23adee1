import type { Reply } from '../model/route.ts';

export function reply(status: number, cause: string, extras?: Pick<Reply, 'location' | 'body'>): Reply {
  return { kind: 'reply', status, cause, ...extras };
}
