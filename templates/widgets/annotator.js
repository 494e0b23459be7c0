// The annotator: keys, and moving from card to card. The card itself is the worker page's (question.js).

const { crowdui } = globalThis; // the next annotator replaces it, perhaps with one in another language

function render({ model, el }) {
  let card = null;
  let shownAt = 0;
  const view = new View(model, el, drawn);
  const { root } = view;
  const stage = () => root.querySelector(".cui-stage");
  root.tabIndex = 0;

  function drawn() {
    root.lang = stage()?.dataset.lang ?? "";
    root.dir = stage()?.dataset.dir ?? "";
    const fresh = root.querySelector(".cui-card");
    if (fresh && fresh !== card) {
      crowdui.attach(fresh);
      if (stage().dataset.earlier) crowdui.restore(fresh, stage().dataset.earlier);
      if (root.matches(":focus-within")) crowdui.focus(fresh);
      shownAt = performance.now();
    }
    card = fresh;
  }

  function move(action, values = {}) {
    if (!view.waiting) view.send(action, { at: Number(stage().dataset.at), ...values });
  }

  function save() {
    const value = crowdui.value(card);
    if (value !== null) move("answer", { value, seconds: Math.round(performance.now() - shownAt) / 1000 });
  }

  function press(event) {
    const { repeat } = event;
    const key = event.key.length > 1 ? event.key : event.key.toLowerCase();
    const button = [...root.querySelectorAll("[data-move]")].find(({ dataset }) => dataset.keys?.split(" ").includes(key));
    const media = card?.querySelector("audio, video");
    if (button && !repeat && (!card || crowdui.inSight(card))) button.click();
    else if (key === " " && media && !repeat) media.paused ? media.play() : media.pause();
  }

  // Keys that the focused control, or the browser, has a use for.
  function isSpokenFor({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
    if (ctrlKey || metaKey || altKey || target.closest(".widget-output :is(input, textarea, select)")) return true;
    if (key === " " && target.matches("[type=radio], [type=checkbox]")) return true;
    if (key === "Enter" || key === " ") return shiftKey || target.matches("button, summary, audio, video");
    if (key === "ArrowLeft" || key === "ArrowRight") return target.matches("[type=range], audio, video");
    return key.length > 1 && key !== "Backspace";
  }

  root.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const searching = target.matches(".cui-query") && (target.value || !/^Arrow(Left|Right)$/.test(key));
    if (searching && !view.waiting) return crowdui.press(card, event);
    // A key that is pressed ahead would answer an item unseen.
    if (isSpokenFor(event) || (!view.waiting && card && !target.matches(".cui-query") && crowdui.press(card, event))) return;
    event.preventDefault();
    if (!view.waiting) press(event);
  });

  // A click saves at once. So the second half of a double click, or a correction, would land on the next item.
  root.addEventListener("click", (event) => {
    if (!event.target.closest(".cui-choice, .cui-matches") || !(view.waiting || (card.matches(".cui-fresh") && !crowdui.isReady(card)))) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  root.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-move]");
    if (button && button.ariaDisabled !== "true") move(button.dataset.move);
  });

  // With several questions, a click may not be the last one, so there is a button.
  root.addEventListener("crowdui:answer", ({ detail }) => {
    if (detail.final && (detail.byKey || !root.querySelector(".cui-save"))) save();
  });
  root.addEventListener("submit", ({ target }) => target.querySelector(".cui-save") && save());

  view.draw();
}

export default { render };
