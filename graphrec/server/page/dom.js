// Elements are built from nodes and text, never from markup, so a name cannot become code.

export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function iconButton(icon, label, attributes) {
  const picture = svg("svg", { "aria-hidden": true }, svg("use", { href: `#icon-${icon}` }));
  const named = { class: `icon ${icon}`, "aria-label": label, title: label };
  return html("button", { ...named, ...attributes }, picture);
}

// The focus stays on the button at the same place, or else goes to the suggestions' heading.
export function refill(container, ...children) {
  const buttons = () => [...container.querySelectorAll("button")];
  const place = buttons().indexOf(document.activeElement);
  container.replaceChildren(...children.flat().filter(Boolean));
  if (place >= 0) {
    (buttons()[place] ?? buttons().at(-1) ?? byId("heading")).focus({ preventScroll: true });
  }
}
