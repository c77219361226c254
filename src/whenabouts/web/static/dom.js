export const $ = (id) => document.getElementById(id);

// Children are nodes or text, never markup, so a query or a file name stays text.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const text = (className, content) => element("span", { className }, content);
export const line = (id, content) => Object.assign($(id), { textContent: content || "", hidden: !content });

// What `fill` takes. `make` is called again only if `look` has changed.
export const entry = (key, look, make) => ({ key, look: JSON.stringify(look), make });
export const paragraph = (className, content) => entry(content, className, () => element("p", { className }, content));
export const action = (label, onclick) => entry(label, "", () => element("button", { type: "button", onclick }, label));

export const empty = (title, advice, button) =>
  entry("empty", [title, advice, button?.key], () =>
    element("div", { className: "empty" }, element("h2", {}, title), element("p", { className: "dim" }, advice), button?.make()),
  );

const drawn = new WeakMap();
const controls = (node) => (node.matches("button") ? [node] : [...node.querySelectorAll("button")]);

// Draws a list. The keyboard's focus stays on its entry, or goes to the one that takes its place.
export function fill(container, entries) {
  const old = drawn.get(container) ?? [];
  const unused = new Map(old.map((one) => [one.key, one]));
  const now = entries.filter(Boolean).map(({ key, look, make }) => {
    const kept = unused.get(key);
    unused.delete(key);
    return kept?.look === look ? kept : { key, look, node: make() };
  });
  drawn.set(container, now);
  if (now.length === old.length && now.every((one, at) => one === old[at])) return;
  const at = old.findIndex(({ node }) => node.contains(document.activeElement));
  const control = at < 0 ? 0 : controls(old[at].node).indexOf(document.activeElement);
  container.replaceChildren(...now.map(({ node }) => node));
  const heir = at >= 0 && (now.find(({ key }) => key === old[at].key) ?? now[at] ?? now.at(-1));
  if (heir) (controls(heir.node)[control] ?? controls(heir.node).at(-1))?.focus({ preventScroll: true });
}

// `options` are pairs of a value and its words. An open menu is left alone unless they change.
export function fillMenu(menu, options, chosen = menu.value) {
  if (JSON.stringify(options) !== JSON.stringify([...menu.options].map((one) => [one.value, one.textContent]))) {
    menu.replaceChildren(...options.map(([value, words]) => new Option(words, value)));
  }
  if (options.some(([value]) => value === chosen)) menu.value = chosen;
}
