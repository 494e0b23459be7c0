  // Part of question.js: what the worker can see, and has had time to see.
  const LOOK_MS = 500; // a correction of a slip comes sooner than this, and a judgement of a new item later
  const CUE_HEIGHT = 36; // it covers a choice too
  const looking = new WeakMap();
  const offFrame = new WeakSet(); // a platform's page can scroll our frame out of sight
  const frameWatcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) offFrame[isIntersecting ? "delete" : "add"](target);
  });
  const contentOf = (card) => card.querySelector(".cui-content") ?? card;
  const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;

  function scrollers(element) {
    const found = [];
    for (let box = element.parentElement; box && box !== document.body; box = box.parentElement) {
      if (overflows(box) && /auto|scroll/.test(getComputedStyle(box).overflowY)) found.push(box);
    }
    return found;
  }

  // The part of the screen in which an element can show: inside whatever scrolls, and above the bar.
  function windowOn(element) {
    const boxes = scrollers(element).map((box) => box.getBoundingClientRect());
    const bar = element.closest(".cui")?.querySelector(".cui-bar")?.getBoundingClientRect().top ?? innerHeight;
    return {
      top: Math.max(0, ...boxes.map((box) => box.top)),
      bottom: Math.min(innerHeight, bar, ...boxes.map((box) => box.bottom)),
    };
  }

  function inSight(element) {
    const { top, bottom, height } = element.getBoundingClientRect();
    const view = windowOn(element);
    const showing = Math.min(bottom, view.bottom) - Math.max(top, view.top);
    return !offFrame.has(element) && showing >= Math.min(24, height / 2);
  }

  function allowLook(card) {
    clearTimeout(looking.get(card));
    card.classList.add("cui-fresh");
    looking.set(card, setTimeout(() => card.classList.remove("cui-fresh"), LOOK_MS));
  }

  function focus(card) {
    allowLook(card);
    (card.querySelector(".cui-text[tabindex]") ?? card).focus({ preventScroll: true });
  }

  // Whether the worker can have seen the item. If not, it says why, or brings the item into sight.
  function isReady(part) {
    const card = part.closest(".cui-card") ?? part;
    const control = card.contains(document.activeElement) && document.activeElement.closest("label, .cui-question, .cui-search");
    if (!inSight(contentOf(card)) && !(control && inSight(control))) {
      card.scrollIntoView({ block: card.offsetHeight < innerHeight - 150 ? "center" : "start" });
      focus(card);
    }
    if (!card.classList.contains("cui-fresh")) return hasLoaded(card);
    tip(card, {{ say("That was too soon for this item, so it did not count. Look first, then answer.") | tojson }});
    return false;
  }

  // A list that runs off the screen can look complete.
  function countHidden(card) {
    const cue = card.querySelector(".cui-more");
    const { top, bottom } = card.getBoundingClientRect();
    if (!cue || bottom < 0 || top > innerHeight) return;
    const edge = windowOn(card).bottom;
    const choices = all(card, ".cui-choice:not([hidden]), .cui-chance").map((choice) => choice.getBoundingClientRect());
    const past = (line) => choices.filter((box) => box.top + box.height / 2 > line).length;
    cue.hidden = !past(edge) || past(edge) === choices.length;
    cue.style.bottom = innerHeight - edge + "px";
    cue.firstChild.textContent = {{ say("{count} more below") | tojson }}.replace("{count}", past(edge - CUE_HEIGHT));
  }

  function watchSight(card) {
    if (self !== top) for (const part of [contentOf(card), ...all(card, "label")]) frameWatcher.observe(part);
    if (card.parentElement.querySelector(".cui-bar")) {
      const cue = make("div", { className: "cui-more", hidden: true, onclick: () => scrollBy(0, innerHeight / 2) });
      cue.setAttribute("aria-hidden", "true");
      card.querySelector(".cui-controls")?.appendChild(cue).append(make("span"));
    }
    const measure = () => {
      for (const text of all(card, ".cui-text")) if (overflows(text)) text.tabIndex = 0;
      countHidden(card);
    };
    new ResizeObserver(measure).observe(card);
    measure();
  }

  let scrolledAt = -Infinity;
  for (const type of ["scroll", "resize"]) {
    addEventListener(type, () => {
      scrolledAt = performance.now();
      for (const cue of all(document, ".cui-more")) countHidden(cue.closest(".cui-card"));
    });
  }
