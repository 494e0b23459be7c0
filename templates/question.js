// The controls of one item's card (item.html), wherever it is shown. No dependencies, and no network.
//
// crowdui.attach(card) wires a card. It then fires a bubbling "crowdui:answer" event with {name, value, final, byKey}:
// `final` is false while the worker is still moving a slider, or typing a number.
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
    const line = card.querySelector(".cui-tip");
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

{% if page is defined and page.layout != "slider" %}
  // A HIT's size is limited, and this one has no sliders.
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

  function attach(card) {
    const controls = card.querySelector(".cui-controls");
    controls?.appendChild(make("p", { className: "cui-tip" })).setAttribute("aria-live", "polite");
    card.addEventListener("click", (event) => {
      if (event.target.type !== "radio") return;
      if (event.target.closest(".cui-broken") || hasLoaded(card)) answer(card, event.target, true, false);
      else event.preventDefault();
    });
    watchSight(card);
    watchSliders(card);
    watchNavigation(card);
    for (const media of all(card, "img, audio, video")) watchMedia(card, media);
    showChances(card);
  }

  return { attach, press, value, restore, showChances, focus, isReady, inSight };
})();
