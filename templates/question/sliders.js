  // Part of question.js: sliders that add up to 100%, and that a scrolling finger leaves alone.
  const SLOP = 10; // pixels that a finger may stray, and still be tapping
  const THUMB = 16;
  const COASTING_MS = 100; // a touch this soon after a scroll is there to stop it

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

  function setChance(card, range, percent) {
    range.value = percent;
    balance(card, range);
    answer(card, confirmer(card), false, false);
  }

  // A browser moves a slider as soon as a finger lands on it. So only a tap or a sideways drag is let through.
  function watchSliders(card) {
    let touch = null;
    const follow = ({ clientX }) => {
      const { left, width } = touch.range.getBoundingClientRect();
      const along = (clientX - left - THUMB / 2) / (width - THUMB);
      setChance(card, touch.range, Math.round(100 * (isRightToLeft(touch.range) ? 1 - along : along)));
      touch.value = touch.range.value;
    };
    card.addEventListener("pointerdown", ({ target, pointerType, screenX, screenY }) => {
      const intent = performance.now() - scrolledAt < COASTING_MS ? "scroll" : "tap";
      const touched = target.type === "range" && pointerType !== "mouse" && !target.matches(":disabled");
      touch = touched ? { range: target, value: target.value, screenX, screenY, intent } : null;
    });
    card.addEventListener("pointermove", (event) => {
      if (touch?.intent === "tap") {
        const [across, down] = [event.screenX - touch.screenX, event.screenY - touch.screenY].map(Math.abs);
        if (Math.max(across, down) > SLOP) touch.intent = across > 2 * down ? "drag" : "scroll";
      }
      if (touch?.intent === "drag") follow(event);
    });
    card.addEventListener("pointercancel", () => touch && (touch.intent = "scroll"));
    card.addEventListener("pointerup", (event) => {
      if (touch?.intent === "tap") follow(event);
      if (touch) touch.intent = "over";
    });
    for (const type of ["touchend", "touchcancel", "keydown"]) {
      card.addEventListener(type, ({ touches }) => touches?.length || (touch = null));
    }
    card.addEventListener("input", ({ target }) => {
      if (target === touch?.range) target.value = touch.value;
      else if (target.type === "range") setChance(card, target, target.value);
    });
    // Some browsers turn the wheel into steps of a focused slider.
    const leave = () => ranges(card).includes(document.activeElement) && card.focus({ preventScroll: true });
    card.addEventListener("wheel", leave, { passive: true });
  }
