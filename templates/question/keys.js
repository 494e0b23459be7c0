  // Part of question.js: keys that answer, and keys that only move.
  const TYPING_PAUSE_MS = 2000; // after this, a digit starts a new number
  const DROPPED_PAUSE_MS = 1000; // once a number's start did not count, nor does its rest
  const SCROLLS = { ArrowDown: 0.1, ArrowUp: -0.1, PageDown: 0.85, PageUp: -0.85, " ": 0.85, End: 1e4, Home: -1e4 }; // screens
  let typed = null;
  let walkedTo = null;

  // Arabic and full-width digits, and any minus or decimal sign, as their plain forms.
  const plain = (key) =>
    key.normalize("NFKC").toLowerCase().replace(/[\u0660-\u0669\u06f0-\u06f9]/, (digit) => digit.charCodeAt(0) % 16)
      .replace("\u2212", "-").replace(",", ".");

  // What has been typed at `place` so far, or null if the key must be dropped.
  function typedSoFar(card, place) {
    const pause = typed?.place === place ? performance.now() - typed.at : Infinity;
    const dropped = (typed?.text === null && pause < DROPPED_PAUSE_MS) || !isReady(card);
    const goesOn = pause < TYPING_PAUSE_MS || (pause < Infinity && typed.text === "-");
    typed = { place, at: performance.now(), text: dropped ? null : (goesOn && typed.text) || "" };
    return typed.text;
  }

  function typeChance(card, range, key) {
    const before = typedSoFar(card, range);
    if (before === null) return;
    if (key === ".") {
      typed.text = null;
      return tip(card, {{ say("Type a whole number from 0 to 100.") | tojson }});
    }
    if (key === "backspace") typed.text = range.value.slice(0, -1);
    else typed.text = Number(before + key) > 100 ? key : before + key;
    range.focus();
    setChance(card, range, Number(typed.text));
  }

  // Where the levels are numbers, the keys are those numbers. So "1" may be the start of "10".
  function typeChoice(card, key, keyed) {
    const starting = (text) => keyed.filter(([name]) => name.startsWith(text));
    const before = keyed.some(([name]) => name.length > 1) ? typedSoFar(card, card) : isReady(card) ? "" : null;
    if (before === null) return;
    const text = starting(before + key).length || /[-.]$/.test(before) ? before + key : key;
    const exact = keyed.find(([name]) => name === text)?.[1];
    const open = starting(text).some(([name]) => name !== text);
    typed = { place: card, at: performance.now(), text: open ? text : "" };
    if (exact) answer(card, exact, !open, !open);
    if (exact && open) tip(card, {{ say("Type the rest of the number, or press Enter.") | tojson }});
  }

  // Enter confirms what the worker chose, and never chooses for them.
  function confirm(card, focused) {
    if (!isReady(card)) return;
    const radio = focused && (focused === walkedTo || focused === confirmer(card)) ? focused : checked(card);
    typed = null;
    if (radio) answer(card, radio, true, true);
    else if (confirmer(card)) tip(card, {{ say("Set the chances first, or choose “Use these chances”.") | tojson }});
    else tip(card, {{ say("Please choose an answer.") | tojson }});
  }

  function press(card, event) {
    const { target } = event;
    const busy = "textarea, select, [contenteditable], input:not([type=radio], [type=checkbox], [type=range], [type=submit])";
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest?.(busy)) return false;
    if (card.querySelector("fieldset:disabled")) return false;
    const key = plain(event.key);
    const focused = card.contains(target) ? target : null;
    const range = focused?.type === "range" ? focused : card.querySelector("[data-asked]") ?? ranges(card)[0];
    const keyed = radios(card).map((radio) => [radio.getAttribute("aria-keyshortcuts"), radio]).filter(([name]) => name);
    let act = null;
    if (key === "enter") act = !target.closest?.("a, button, summary, [type=submit]") && (() => confirm(card, focused));
    else if (range) act = (/^[\d.]$/.test(key) || (key === "backspace" && focused === range)) && (() => typeChance(card, range, key));
    else if (key.length === 1 && keyed.some(([name]) => name.includes(key))) act = () => typeChoice(card, key, keyed);
    if (!act) return false;
    event.preventDefault();
    if (!event.repeat) act(); // a key held down must not answer items unseen
    return true;
  }

  // A browser gives the keys that scroll to whichever control has the focus, even one out of sight. Here they scroll.
  // After Tab, the arrows walk through the choices without choosing, and Space or Enter chooses.
  function watchNavigation(card) {
    let pointed = false;
    card.addEventListener("pointerdown", () => {
      pointed = true;
      typed = walkedTo = null;
    });
    card.addEventListener("keyup", ({ key }) => key === "Tab" && (pointed = false));
    card.addEventListener("keydown", (event) => {
      const { key, target } = event;
      const sideways = key === "ArrowLeft" || key === "ArrowRight";
      if (!target.matches("[type=radio], [type=range]") || event.altKey || !(sideways || key in SCROLLS)) return;
      const near = inSight(target.closest("label") ?? target);
      const walking = near && !pointed && target.type === "radio";
      typed = null;
      if ((near && sideways && target.type === "range") || (walking && key === " ")) return;
      event.preventDefault();
      event.stopPropagation();
      const forward = sideways ? (key === "ArrowRight") !== isRightToLeft(card) : key === "ArrowDown";
      const next = walking && key.startsWith("Arrow") && radios(card)[radios(card).indexOf(target) + (forward ? 1 : -1)];
      if (next) return (walkedTo = next).focus();
      if (walking && sideways) return;
      card.focus({ preventScroll: true });
      (scrollers(card)[0] ?? window).scrollBy(0, (SCROLLS[key] ?? 0) * innerHeight * (key === " " && event.shiftKey ? -1 : 1));
    });
  }
