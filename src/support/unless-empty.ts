// For fields that are left out where they would say nothing.

export function unlessEmpty<List extends readonly unknown[]>(list: List | undefined): List | undefined {
  return list?.length ? list : undefined;
}

export function unlessBlank<T extends object>(fields: T): T | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}
