  // Part of question.js: several questions on one card. The keys go to one at a time, and tags count as one.
  const single = api;
  const questions = (card) => all(card, ".cui-question");
  const boxes = (part) => all(part, "[type=checkbox]");
  const isOpen = (question) => !question.querySelector(":checked");
  const broken = (card) => card.querySelector(".cui-broken :checked");
  const turnOf = (card) => card.querySelector(".cui-turn") ?? questions(card)[0];
  const suffix = (card, input) => input.name.slice(card.dataset.name.length);

  function markTurn(card, question) {
    for (const other of questions(card)) other.classList.toggle("cui-turn", other === question);
  }

  function turnTo(card, question) {
    markTurn(card, question);
    question.focus({ preventScroll: true });
    question.scrollIntoView({ block: "nearest" });
    if (question.matches(".cui-search")) focusSearch(question);
  }

  // Each tag posts either its tick or its hidden field.
  function postTicks(card) {
    for (const box of boxes(card)) box.previousElementSibling.disabled = box.checked;
  }

  function draftOf(card) {
    const answered = questions(card).filter((question) => !isOpen(question));
    const fields = answered.flatMap((question) => all(question, ":checked, [type=hidden]:not([disabled])"));
    const entries = fields.map((input) => [suffix(card, input), input.value]);
    return broken(card)?.value ?? (entries.length ? JSON.stringify(Object.fromEntries(entries)) : null);
  }

  const valueOf = (card) => (broken(card) || !questions(card).some(isOpen) ? draftOf(card) : null);

  // A key goes on to the next question. Only after the last one does it finish the card.
  function answered(card, question, final, byKey) {
    if (broken(card)) broken(card).checked = false;
    postTicks(card);
    const later = questions(card).slice(questions(card).indexOf(question) + 1);
    const next = (byKey && later[0]) || later.find(isOpen) || questions(card).find(isOpen);
    if (final && byKey && next) turnTo(card, next);
    else markTurn(card, (final && next) || question);
    const detail = { name: card.dataset.name, value: valueOf(card), final: final && !next, byKey: byKey && !next };
    card.dispatchEvent(new CustomEvent("crowdui:answer", { bubbles: true, detail }));
  }

  function ticked(card, question) {
    radios(question)[0].checked = false;
    tip(card, "");
    answered(card, question, false, false);
  }

  function pressTicks(card, question, event) {
    const key = plain(event.key);
    const box = boxes(question).find((one) => one.getAttribute("aria-keyshortcuts") === key);
    const enters = key === "enter" && event.target !== walkedTo && !event.target.closest?.("a, button, summary, [type=submit]");
    if (!box && !enters) return single.press(question, event);
    event.preventDefault();
    if (event.repeat || !isReady(card)) return true;
    if (box) box.click();
    else if (isOpen(question)) tip(card, {{ say("Tick a tag, or choose “None of these”.") | tojson }});
    else answered(card, question, true, true);
    return true;
  }

  const several = {
    draft: draftOf,
    value: valueOf,
    words(card) {
      const tags = (question) => all(question, "[type=checkbox]:checked ~ * b").map((tag) => tag.textContent).join({{ say(", ") | tojson }});
      return broken(card) ? single.words(card) : questions(card).map((one) => tags(one) || single.words(one)).filter(Boolean).join(" · ");
    },
    showChances(card) {
      questions(card).forEach(single.showChances);
      postTicks(card);
    },
    restore(card, earlier) {
      const given = earlier?.startsWith("{") ? JSON.parse(earlier) : { "": earlier };
      for (const part of [...questions(card), ...all(card, ".cui-broken")]) single.restore(part, given[suffix(card, radios(part)[0])]);
      for (const box of boxes(card)) box.checked = box.value === given[suffix(card, box)];
      postTicks(card);
    },
    focus(card) {
      single.focus(card);
      const first = questions(card).find(isOpen) ?? questions(card)[0];
      markTurn(card, first);
      if (first.matches(".cui-search")) focusSearch(first);
    },
    press(card, event) {
      const { key, target } = event;
      const question = turnOf(card);
      const before = questions(card)[questions(card).indexOf(question) - 1];
      const foreign = target.closest?.("textarea, select, [contenteditable], [type=text]") && !card.contains(target);
      if (event.ctrlKey || event.metaKey || event.altKey || foreign || question.matches(":disabled")) return false;
      if (key === "Enter" && (broken(card) || target.closest?.(".cui-broken"))) return press(card.querySelector(".cui-aside"), event);
      if (question.matches(".cui-ticks") ? pressTicks(card, question, event) : single.press(question, event)) return true;
      if (key !== "Backspace" || !before) return false;
      event.preventDefault();
      if (!event.repeat) turnTo(card, before);
      return true;
    },
    attach(card) {
      single.attach(card);
      markTurn(card, questions(card)[0]);
      card.addEventListener("focusin", ({ target }) => markTurn(card, target.closest(".cui-question") ?? turnOf(card)));
      card.addEventListener("click", (event) => {
        if (event.target.type !== "checkbox") return;
        if (hasLoaded(card)) ticked(card, event.target.closest(".cui-question"));
        else event.preventDefault();
      });
      // What one question says of its answer stops here, and the card speaks for all.
      card.addEventListener("crowdui:answer", (event) => {
        const { target, detail } = event;
        if (broken(card) && detail.value === broken(card).value) return several.restore(card, detail.value);
        if (target === card) return;
        event.stopPropagation();
        for (const box of boxes(target)) box.checked = false; // "None of these"
        answered(card, target, detail.final, detail.byKey);
      });
      card.closest("form")?.addEventListener("submit", () => {
        if (valueOf(card) !== null) return;
        card.classList.add("cui-lacking");
        turnTo(card, questions(card).find(isOpen));
      });
    },
  };
  api = { ...single };
  for (const name in several) api[name] = (card, ...rest) => (questions(card).length ? several : single)[name](card, ...rest);
