import { get } from './api.ts';

interface EventList {
  items: { involvedObject: { kind: string; name: string }; message: string }[];
}

/** The messages of all events about that Ingress. */
export async function eventsOf(namespace: string, ingress: string): Promise<string[]> {
  const { items } = await get<EventList>({ apiVersion: 'v1', kind: 'Event', metadata: { namespace } });
  return items
    .filter(({ involvedObject }) => involvedObject.kind === 'Ingress' && involvedObject.name === ingress)
    .map((event) => event.message);
}
