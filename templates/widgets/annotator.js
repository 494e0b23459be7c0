// The annotator: keys, and moving from card to card. The card itself is the worker page's (question.js).

const DOUBLE_CLICK_MS = 300;

function render({ model, el }) {
  let card = null;
  let shownAt = 0;
  let typedAhead = [];
  const view = new View(model, el, drawn);
  const { root } = view;
  const stage = () => root.querySelector(".cui-stage");
  root.tabIndex = 0;

  function drawn(frame) {
    const fresh = root.querySelector(".cui-card");
    if (fresh && fresh !== card) {
      crowdui.attach(fresh);
      if (stage().dataset.earlier) crowdui.restore(fresh, stage().dataset.earlier);
      if (root.matches(":focus-within")) crowdui.focus(fresh);
      shownAt = performance.now();
    }
    card = fresh;
    // A quick typist loses no key, but keys pressed at a stalled widget must not answer items unseen.
    if (frame.failed || view.tookMs > PATIENCE_MS) typedAhead = [];
    while (typedAhead.length && !view.waiting) press(typedAhead.shift());
  }

  function move(action, values = {}) {
    if (!view.waiting) view.send(action, { at: Number(stage().dataset.at), ...values });
  }

  function press({ key, repeat, target }) {
    if (card && crowdui.press(card, { key, repeat, target, preventDefault() {} })) return;
    const button = [...root.querySelectorAll("[data-move]")].find(({ dataset }) => dataset.keys?.split(" ").includes(key));
    const media = card?.querySelector("audio, video");
    if (button && !repeat) button.click();
    else if (key === " " && media && !repeat) media.paused ? media.play() : media.pause();
  }

  // Keys that the focused control, or the browser, has a use for.
  function isSpokenFor({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
    if (ctrlKey || metaKey || altKey || target.closest(".widget-output :is(input, textarea, select)")) return true;
    if (key === "Enter" || key === " ") return shiftKey || target.matches("button, summary, audio, video");
    if (key === "ArrowLeft" || key === "ArrowRight") return target.matches("[type=range], audio, video");
    return key.length > 1 && key !== "Backspace";
  }

  root.addEventListener("keydown", (event) => {
    if (isSpokenFor(event)) return;
    event.preventDefault();
    const key = { key: event.key.length > 1 ? event.key : event.key.toLowerCase(), repeat: event.repeat, target: event.target };
    if (view.waiting) typedAhead.push(key);
    else press(key);
  });

  // The next item can arrive between the two halves of a double click.
  root.addEventListener("click", (event) => {
    if (event.detail < 2 || performance.now() - shownAt > DOUBLE_CLICK_MS || !event.target.closest(".cui-choice")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  root.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-move]");
    if (button && button.ariaDisabled !== "true") move(button.dataset.move);
  });

  root.addEventListener("crowdui:answer", ({ detail }) => {
    if (detail.final) move("answer", { value: detail.value, seconds: Math.round(performance.now() - shownAt) / 1000 });
  });

  view.draw();
}

export default { render };
