// The filter form, as options of a request.

import { byId } from "./dom.js";

const form = byId("filters");
const toggle = byId("more-filters");

export const splitNames = (text) => text.split(/[,;]/).map((name) => name.trim()).filter(Boolean);

const READERS = { not_in_top: Number, heard_of: Boolean, siblings: splitNames };

export function filters() {
  const given = [...new FormData(form)].filter(([, value]) => value.trim());
  return Object.fromEntries(given.map(([name, value]) => [name, (READERS[name] ?? String)(value)]));
}

export function watchFilters(onChange) {
  function changed() {
    const { sex, ...folded } = filters();
    const count = Object.keys(folded).length;
    toggle.textContent = count ? `Filters (${count})` : "Filters";
    onChange();
  }
  form.addEventListener("input", changed);
  form.addEventListener("reset", () => setTimeout(changed)); // The event comes before the reset.
  form.addEventListener("submit", (event) => event.preventDefault());
  toggle.addEventListener("click", () => {
    const open = !byId("narrow").toggleAttribute("hidden");
    toggle.setAttribute("aria-expanded", open);
  });
}
