const TIMEOUT_MS = 15_000;

/** The controller answered, and said what is wrong. */
export class Refusal extends Error {}

export async function ask(view, parameters = {}, timeoutMs = TIMEOUT_MS) {
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(`api/${view}?${new URLSearchParams(parameters)}`, { signal });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(error ?? `The controller answered ${response.status}. Its log may say why.`);
}

/** An `ask` whose answer is `undefined` if a newer question has overtaken it, even where it has failed. */
export function latestOnly() {
  let asked = 0;
  return async (view, parameters) => {
    const turn = ++asked;
    try {
      const answer = await ask(view, parameters);
      return turn === asked ? answer : undefined;
    } catch (error) {
      if (turn === asked) throw error;
      return undefined;
    }
  };
}
