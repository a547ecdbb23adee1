const TIMEOUT_MS = 15_000;

/** The controller answered, and said what is wrong. */
export class Refusal extends Error {}

export async function ask(view, parameters = {}) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(`api/${view}?${new URLSearchParams(parameters)}`, { signal });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

/** An `ask` whose answer is `undefined` if a newer question has overtaken it. */
export function latestOnly() {
  let asked = 0;
  return async (view, parameters) => {
    const turn = ++asked;
    const answer = await ask(view, parameters);
    return turn === asked ? answer : undefined;
  };
}
