// The controls of one item's card (item.html), wherever it is shown. No dependencies, and no network.
//
// crowdui.attach(card) wires a card. It then fires a bubbling "crowdui:answer" event with {name, value, final, byKey}:
// `final` is false while the worker is still moving a slider, or walking through the choices with the arrow keys.
// crowdui.press(card, event) applies a keydown to a card, and says whether it did.
globalThis.crowdui = (() => {
  const all = (card, selector) => [...card.querySelectorAll(selector)];
  const ranges = (card) => all(card, "input[type=range]");
  const confirmer = (card) => card.querySelector(".cui-confirm input");
  const checked = (card) => card.querySelector("input[type=radio]:checked");
  const value = (card) => checked(card)?.value ?? null;

  function answer(card, radio, final, byKey) {
    radio.checked = true;
    const detail = { name: radio.name, value: radio.value, final, byKey };
    card.dispatchEvent(new CustomEvent("crowdui:answer", { bubbles: true, detail }));
  }

  // Whole numbers in the proportions of `weights` that sum to `total`.
  function share(total, weights) {
    const sum = weights.reduce((a, b) => a + b, 0);
    const exact = weights.map((weight) => (sum ? (total * weight) / sum : total / weights.length));
    const parts = exact.map(Math.floor);
    const spare = total - parts.reduce((a, b) => a + b, 0);
    const order = [...parts.keys()].sort((a, b) => exact[b] - parts[b] - (exact[a] - parts[a]));
    for (const at of order.slice(0, spare)) parts[at] += 1;
    return parts;
  }

  // Sliders that were never set make room first, then those set longest ago. So 60, 30 and 10 can be set in turn.
  function balance(card, moved) {
    const others = ranges(card).filter((range) => range !== moved);
    moved.dataset.turn = Math.max(0, ...others.map((range) => range.dataset.turn ?? 0)) + 1;
    const set = others.filter((range) => range.dataset.turn).sort((a, b) => b.dataset.turn - a.dataset.turn);
    const free = others.filter((range) => !range.dataset.turn);
    if (!free.length) free.push(set.pop());
    let left = 100 - moved.valueAsNumber;
    for (const range of set) {
      range.value = Math.min(left, range.valueAsNumber);
      left -= range.valueAsNumber;
    }
    share(left, free.map((range) => Number(range.defaultValue))).forEach((part, at) => (free[at].value = part));
    showChances(card);
  }

  function showChances(card) {
    if (!confirmer(card)) return;
    for (const range of ranges(card)) {
      range.nextElementSibling.textContent = range.value + "%";
      range.setAttribute("aria-valuetext", range.value + "%");
    }
    confirmer(card).value = ranges(card).map((range) => range.value).join("/");
  }

  // Show an earlier answer again, or none, without firing an event.
  function restore(card, earlier) {
    if (confirmer(card) && /^\d+(\/\d+)+$/.test(earlier)) {
      earlier.split("/").forEach((percent, at) => (ranges(card)[at].value = percent));
      showChances(card);
    }
    for (const radio of all(card, "input[type=radio]")) radio.checked = radio.value === earlier;
  }

  function watchMedia(card, media) {
    const note = (fault, remedy) => {
      const textContent = card.querySelector(".cui-broken") ? fault + " " + remedy + ' "Did not load".' : fault;
      return Object.assign(document.createElement("p"), { className: "cui-failed", textContent });
    };
    const fail = () => media.replaceWith(note("This did not load.", "Choose"));
    if (media.error || (media.complete && !media.naturalWidth)) fail();
    else media.addEventListener("error", fail, { once: true });
    // A browser that lacks a video's codec reports no error, and plays the sound alone.
    const checkPicture = () => {
      if (media.videoWidth !== 0) return;
      media.classList.add("cui-no-picture");
      media.before(note("Your browser shows no picture for this.", "If you need one, choose"));
    };
    if (media.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA) checkPicture();
    else media.addEventListener("loadeddata", checkPicture, { once: true });
  }

  function attach(card) {
    let walking = false; // an arrow key clicks each radio button that it passes
    card.addEventListener("keydown", (event) => (walking = event.key.startsWith("Arrow")));
    card.addEventListener("keyup", () => (walking = false));
    card.addEventListener("pointerdown", () => (walking = false));
    card.addEventListener("click", ({ target }) => target.type === "radio" && answer(card, target, !walking, false));
    card.addEventListener("input", ({ target }) => {
      if (target.type !== "range") return;
      balance(card, target);
      answer(card, confirmer(card), false, false);
    });
    for (const media of all(card, "img, audio, video")) watchMedia(card, media);
    showChances(card);
  }

  function press(card, event) {
    const { key, target } = event;
    const busy = "textarea, select, [contenteditable], input:not([type=radio], [type=range], [type=submit])";
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest?.(busy)) return false;
    if (card.querySelector("fieldset:disabled")) return false;
    if (key === "Enter" && target.closest?.("a, button, summary, [type=submit]")) return false;
    const focused = card.contains(target) ? target : null;
    const radio =
      key === "Enter"
        ? focused?.type === "radio" ? focused : checked(card) ?? confirmer(card)
        : all(card, "input[type=radio]").find((one) => one.getAttribute("aria-keyshortcuts") === key.toLowerCase());
    const tens = /^\d$/.test(key) && (focused?.type === "range" ? focused : ranges(card)[0]);
    if (!radio && !tens) return false;
    event.preventDefault();
    if (event.repeat) return true; // a key held down must not answer items unseen
    if (radio) answer(card, radio, true, true);
    else {
      tens.value = 10 * key;
      tens.dispatchEvent(new Event("input", { bubbles: true }));
    }
    return true;
  }

  const focus = (card) => (ranges(card)[0] ?? card).focus({ preventScroll: true });

  return { attach, press, value, restore, showChances, focus };
})();
