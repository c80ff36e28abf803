// The parents' own names, their shortlist and the suggestions, and the buttons beside them.

import { byId, html, iconButton, refill } from "./dom.js";
import * as family from "./family.js";

const DONE = { like: "Liked", ban: "Banned" };

export function tell(done) {
  byId("toast").hidden = false;
  byId("done").textContent = done;
  byId("undo").disabled = !family.canUndo();
}

export function mark(name, kind, parents) {
  family.mark(name, kind, parents);
  tell(`${DONE[kind] ?? "Removed"} ${name}`);
}

function toggleKept(name) {
  family.toggleKept(name);
  const kept = family.shortlist().includes(name);
  tell(kept ? `Shortlisted ${name}` : `Took ${name} off the shortlist`);
}

export function actions(name, parents) {
  const liked = parents.every((parent) => family.marked("like", [parent]).includes(name));
  return [
    iconButton("like", `Like ${name}`, {
      "aria-pressed": liked,
      click: () => mark(name, liked ? null : "like", parents),
    }),
    iconButton("keep", `Shortlist ${name}`, {
      "aria-pressed": family.shortlist().includes(name),
      click: () => toggleKept(name),
    }),
  ];
}

const chip = (name, open, ...buttons) =>
  html("li", {}, html("button", { click: () => open(name) }, name), buttons);

export function showMarks(parents, open) {
  const own = (kind, undoing) => {
    const drop = (name) =>
      iconButton("cross", `${undoing} ${name}`, { click: () => mark(name, null, parents) });
    const chips = family.marked(kind, parents).map((name) => chip(name, open, drop(name)));
    return html("ul", { class: `chips ${kind}`, "aria-label": DONE[kind] }, chips);
  };
  const likes = parents.length > 1 ? compared(open) : own("like", "Remove");
  refill(byId("marks"), likes, own("ban", "Lift the ban on"));
}

function compared(open) {
  const [yours, theirs] = [0, 1].map((parent) => family.marked("like", [parent]));
  const column = (title, names, kind = "") => {
    const described = { class: `chips ${kind}`, "aria-label": title, "data-empty": "None yet" };
    const chips = names.map((name) => chip(name, open));
    return html("div", {}, html("h3", {}, title), html("ul", described, chips));
  };
  return html(
    "div",
    { class: "compared" },
    column("You both like", yours.filter((name) => theirs.includes(name)), "shared"),
    column("Only you", yours.filter((name) => !theirs.includes(name))),
    column("Only your partner", theirs.filter((name) => !yours.includes(name))),
  );
}

export function showShortlist(open) {
  const names = family.shortlist();
  const drop = (name) =>
    iconButton("cross", `Take ${name} off the shortlist`, { click: () => toggleKept(name) });
  refill(byId("shortlist"), names.map((name) => chip(name, open, drop(name))));
  byId("download").hidden = !names.length;
  byId("download").href = `data:text/plain;charset=utf-8,${encodeURIComponent(names.join("\n"))}`;
}

export function showSuggestions(rows, parents, open) {
  const list = byId("suggestions");
  const before = new Set([...list.children].map((card) => card.dataset.name));
  const cards = rows.map(({ item, variants = [] }) => {
    const name = String(item);
    const spellings = variants.slice(0, 2).join(", ");
    const also = spellings && html("small", {}, `also ${spellings}`);
    return html(
      "li",
      { class: before.size && !before.has(name) ? "card new" : "card", "data-name": name },
      html("button", { class: "name", click: () => open(name) }, html("strong", {}, name), also),
      actions(name, parents),
      iconButton("cross", `Ban ${name}`, { click: () => mark(name, "ban", parents) }),
    );
  });
  refill(list, cards);
}
