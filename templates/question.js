// The controls of one item's card (item.html), wherever it is shown. No dependencies, and no network.
//
// crowdui.attach(card) wires a card. It then fires a bubbling "crowdui:answer" event with {name, value, final, byKey}:
// `final` is false while the worker is still moving a slider, or typing a number.
// With several questions, `value` is JSON, and null until all are answered. crowdui.draft(card) has those so far.
// crowdui.press(card, event) applies a keydown to a card, and says whether it did.
// crowdui.focus(card) turns to a card, which takes no key until there has been time to look at it.
globalThis.crowdui = (() => {
  const all = (card, selector) => [...card.querySelectorAll(selector)];
  const ranges = (card) => all(card, "input[type=range]");
  const radios = (card) => all(card, "input[type=radio]");
  const confirmer = (card) => card.querySelector(".cui-confirm input");
  const checked = (card) => card.querySelector("input[type=radio]:checked");
  const value = (card) => checked(card)?.value ?? null;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const isRightToLeft = (element) => getComputedStyle(element).direction === "rtl";

  function tip(card, text) {
    const line = (card.closest(".cui-card") ?? card).querySelector(".cui-tip");
    if (line) line.textContent = text;
  }

  function answer(card, radio, final, byKey) {
    radio.checked = true;
    tip(card, "");
    const detail = { name: radio.name, value: radio.value, final, byKey };
    card.dispatchEvent(new CustomEvent("crowdui:answer", { bubbles: true, detail }));
  }

{% include "question/sight.js" %}

{% include "question/media.js" %}

{# A HIT's size is limited, so it gets only the parts that it needs. #}
{% if page is defined and "slider" not in page.layouts %}
  const [watchSliders, showChances] = [() => {}, () => {}];
{% else %}
{% include "question/sliders.js" %}
{% endif %}

{% include "question/keys.js" %}

  // Show an earlier answer again, or none, without firing an event.
  function restore(card, earlier) {
    if (confirmer(card) && /^\d+(\/\d+)+$/.test(earlier)) {
      earlier.split("/").forEach((percent, at) => (ranges(card)[at].value = percent));
      showChances(card);
    }
    for (const radio of radios(card)) radio.checked = radio.value === earlier;
  }

  // The answer as the worker would say it.
  function words(card) {
    const chosen = checked(card)?.closest("label");
    if (!chosen?.matches(".cui-confirm")) return (chosen?.querySelector("b") ?? chosen)?.textContent ?? "";
    const chances = all(card, ".cui-chance").map((row) => row.lastElementChild.textContent + " " + row.firstElementChild.textContent);
    return chances.join({{ say(", ") | tojson }});
  }

  // A HIT's template has a place for every field. This drops those that its row left empty.
  function dropEmpty(card) {
    for (const empty of all(card, '.cui-content [src=""], .cui-text:empty')) (empty.closest(".cui-part") ?? empty).remove();
    for (const empty of all(card, ".cui-sides:not(:has(*))")) empty.remove();
  }

  function attach(card) {
    const controls = card.querySelector(".cui-controls");
    controls?.appendChild(make("p", { className: "cui-tip" })).setAttribute("aria-live", "polite");
    card.addEventListener("click", (event) => {
      if (event.target.type !== "radio") return;
      if (event.target.closest(".cui-broken") || hasLoaded(card)) answer(event.target.closest(".cui-question") ?? card, event.target, true, false);
      else event.preventDefault();
    });
    watchSight(card);
    const questions = all(card, ".cui-question");
    for (const question of questions.length ? questions : [card]) {
      watchSliders(question);
      showChances(question);
    }
    watchNavigation(card);
    for (const media of all(card, "img, audio, video")) watchMedia(card, media);
  }

  let api = { attach, press, value, draft: value, words, restore, showChances, focus, isReady, inSight, dropEmpty };
{% if page is not defined or page.pair %}

  // Exchange the content of a pair's sides, under the same captions.
  api.swap = (card) => {
    const [one, other] = all(card, ".cui-sides > .cui-part");
    const [first, second] = [one.lastElementChild, other.lastElementChild];
    one.append(second);
    other.append(first);
  };
{% endif %}
{% if page is not defined or "search" in page.layouts %}

{% include "question/search.js" %}
{% endif %}
{% if page is not defined or page.several %}

{% include "question/several.js" %}
{% endif %}

  return api;
})();
