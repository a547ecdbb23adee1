/** Makes an element, such as `span.badge.good`. Children that are strings become text, never markup. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const made = document.createElement(tag);
  if (classes.length > 0) made.classList.add(...classes);
  made.append(...children.flat(2).filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);

/** Children by what tells them apart: their `data-key` or else their kind, and their turn among those that share it. */
function byIdentity(nodes) {
  const turns = new Map();
  const identified = new Map();
  for (const node of nodes) {
    const kind = `${node.nodeName} ${node.dataset?.key ?? ''}`;
    turns.set(kind, (turns.get(kind) ?? 0) + 1);
    identified.set(`${kind} ${turns.get(kind)}`, node);
  }
  return identified;
}

function update(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType === Node.TEXT_NODE) {
    node.data = wanted.data;
    return;
  }
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) node.setAttribute(name, value);
  updateChildren(node, wanted.childNodes);
}

function updateChildren(parent, children) {
  const [present, wanted] = [byIdentity(parent.childNodes), byIdentity(children)];
  for (const [identity, node] of present) if (!wanted.has(identity)) node.remove();
  let next = parent.firstChild;
  for (const [identity, child] of wanted) {
    const node = present.get(identity) ?? child;
    if (node !== child) update(node, child);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Changes only what is new, so that the focus and a selection survive and a screen reader stays quiet. If the focused
 * element must move it keeps the focus, and if it must go, `parent` takes it.
 */
export function show(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : undefined;
  updateChildren(parent, element('div', ...children).childNodes);
  if (!focused || focused === document.activeElement) return;
  (focused.isConnected ? focused : parent).focus({ preventScroll: true });
}

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString('en')} ${number === 1 ? one : many}`;
}

export function listed(items, total) {
  return total > items.length ? `${items.join(', ')} and ${total - items.length} more` : items.join(', ');
}
