const SVG_TAGS = new Set(['svg', 'path']);

export const byId = (id) => document.getElementById(id);

/** `h('p.hint', { title }, 'text')`. A string child is always text, never markup. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) setAttribute(element, name, value);
  }
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

function setAttribute(element, name, value) {
  // The page's policy forbids style attributes, but not styles that a script sets.
  if (name === 'style') element.style.cssText = value;
  else element.setAttribute(name, value);
}

/** Makes `parent` hold `children` by editing what it has, so that focus and selections outlive each refresh. */
export function render(parent, children) {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(child);
    else if (old.nodeName !== child.nodeName) old.replaceWith(child);
    else if (!old.isEqualNode(child)) update(old, child);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) setAttribute(old, name, value);
  render(old, [...fresh.childNodes]);
}

export const share = (fraction) => `${100 * Math.min(1, fraction)}%`;

export const meter = (fraction) => h('span.meter', h('span', { style: `width: ${share(fraction)}` }));
