// One name: its facts, why it is suggested, its popularity and its neighbourhood.

import { get, inWords, post, turns } from "./api.js";
import { curve, neighbourhood } from "./charts.js";
import { byId, html, iconButton, refill } from "./dom.js";

const RING = 10;
const RELATIONS = { co_occurs: "Liked with", sounds_like: "Sounds like", same_era: "Same era" };
const SEXES = { girl: "A girl’s name", boy: "A boy’s name", unisex: "For girls and boys" };

const panel = byId("details");
const newTurn = turns();

export const wide = matchMedia("(min-width: 60rem)");
wide.addEventListener("change", () => panel.close());
panel.addEventListener("click", ({ target, clientY }) => {
  if (target === panel && clientY < panel.getBoundingClientRect().top) panel.close();
});

// `actions` gives the buttons for a name, and `open` moves on to another.
export async function showDetails(name, question, { actions, open }) {
  const isLatest = newTurn();
  const sections = await sectionsOn(name, question, open).catch((error) => [
    html("p", {}, inWords(error)),
  ]);
  if (!isLatest()) return;

  const hadFocus = panel.contains(document.activeElement);
  const heading = html("h2", { tabindex: -1, autofocus: "" }, name);
  const close = iconButton("cross", "Close", { class: "icon close", click: () => panel.close() });
  refill(panel, html("div", { class: "title" }, heading, actions(name), close), sections);
  if (hadFocus && !panel.contains(document.activeElement)) heading.focus();
  if (wide.matches) panel.open = true; // Unlike `show`, this leaves the focus where it is.
  else if (!panel.open) panel.showModal();
}

async function sectionsOn(name, question, open) {
  const [about, why] = await Promise.all([
    get("describe", { item: name }),
    post("explain", { ...question, item: name }),
  ]);
  const section = (title, ...content) => [html("h3", {}, title), ...content];
  const points = about.years.map((year, at) => [year, about.curve[at]]);
  const ring = ringOf(about.related);
  const kinds = [...new Set(ring.values())];
  const legend = kinds.map((kind) => html("li", { class: kind }, RELATIONS[kind]));
  const variant = (other) => html("li", {}, html("button", { click: () => open(other) }, other));
  return [
    html("p", { class: "facts" }, factsInWords(about.facts)),
    section("Why", html("ul", { class: "why" }, why.sentences.map((text) => html("li", {}, text)))),
    points.length > 1 && about.curve.some(Boolean) && section("Popularity", curve(name, points)),
    ring.size > 0 &&
      section(
        "Neighbourhood",
        neighbourhood(name, ring, open),
        html("ul", { class: "legend" }, legend),
      ),
    about.variants.length > 0 &&
      section("Also spelt", html("ul", { class: "chips" }, about.variants.map(variant))),
  ].flat();
}

function factsInWords({ sex, syllables, rank_now: rank, year, trend }) {
  const facts = [
    SEXES[sex],
    syllables && `${syllables} syllable${syllables > 1 ? "s" : ""}`,
    rank && `no. ${rank.toLocaleString("en")} in ${year}`,
    trend,
  ];
  return facts.filter(Boolean).join(" · ");
}

// The relations take turns at the places, and then each one's names stand together.
function ringOf(related) {
  const kinds = Object.keys(related);
  const candidates = kinds.flatMap((kind) =>
    related[kind].map((name, place) => ({ name: String(name), kind, place })),
  );
  const ring = new Map();
  for (const { name, kind } of candidates.sort((a, b) => a.place - b.place)) {
    if (ring.size < RING && !ring.has(name)) ring.set(name, kind);
  }
  return new Map([...ring].sort(([, a], [, b]) => kinds.indexOf(a) - kinds.indexOf(b)));
}
