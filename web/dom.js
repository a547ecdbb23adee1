/** Makes an element, such as `span.badge.good`. Children that are strings become text, never markup. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);

/** Leaves the page alone if nothing is new, so that a selection survives and a screen reader stays quiet. */
export function show(parent, child) {
  const node = typeof child === 'string' ? document.createTextNode(child) : child;
  if (!parent.firstChild?.isEqualNode(node)) parent.replaceChildren(node);
}

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString('en')} ${number === 1 ? one : many}`;
}
