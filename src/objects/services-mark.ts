// These are kept apart from the reader of `services.json`, so that the translation can import them without its parsers.

/** The namespace of the objects that stand for a `services.json`. */
export const SERVICES_NAMESPACE = 'services';

/** The annotation that their Ingresses carry. They have no class. */
export const SERVICES_MARK = { annotation: 'portico.dev/from', value: 'services.json' } as const;
