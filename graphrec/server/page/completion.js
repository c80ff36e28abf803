// A text box that completes names, by the keys of an ARIA combobox.

import { get, turns } from "./api.js";
import { html } from "./dom.js";
import { splitNames } from "./filters.js";

export function completing(input, list, choose) {
  const newTurn = turns();
  let names = [];
  let active = -1;

  function show(found, at = -1) {
    [names, active] = [found, at];
    const option = (name, place) => {
      const state = { id: `option-${place}`, role: "option", "aria-selected": place === active };
      return html("li", { ...state, click: () => submit([name]) }, name);
    };
    list.replaceChildren(...names.map(option));
    list.hidden = !names.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `option-${active}`);
  }

  function close() {
    newTurn();
    show([]);
  }

  function submit(chosen) {
    input.value = "";
    close();
    choose(chosen);
  }

  input.addEventListener("input", async () => {
    const prefix = input.value.trim();
    if (!prefix) return close();
    show(names);
    const isLatest = newTurn();
    const { items } = await get("complete", { prefix, k: 7 }).catch(() => ({ items: [] }));
    if (isLatest()) show(items.map(({ item }) => String(item)));
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    if (!names.length || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    const next = event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) - 1;
    show(names, (next + names.length) % names.length);
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Or the blur comes first.
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(active < 0 ? splitNames(input.value) : [names[active]]);
  });
}
