import { get } from './api.ts';

interface EventList {
  items: { involvedObject: { kind: string; name: string }; message: string }[];
}

/** The messages of all events about that Ingress, or an object of another kind. */
export async function eventsOf(namespace: string, name: string, kind = 'Ingress'): Promise<string[]> {
  const { items } = await get<EventList>({ apiVersion: 'v1', kind: 'Event', metadata: { namespace } });
  return items
    .filter(({ involvedObject }) => involvedObject.kind === kind && involvedObject.name === name)
    .map((event) => event.message);
}
