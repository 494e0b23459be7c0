// A page of several cards with one Submit button, on Mechanical Turk, on Turkle or opened from disk.
(() => {
  const root = document.getElementById("cui-hit");
  const submit = root.querySelector("[type=submit]");
  const status = root.querySelector("[role=status]");
  const query = new URLSearchParams(location.search);
  const cards = fillCards();
  const form = findForm();
  const open = () => cards.filter((card) => crowdui.value(card) === null);
  let current = null;

  // The template has a place for every kind of content in every slot. Drop those that this row left empty.
  function fillCards() {
    const controls = root.querySelector(".cui-controls").cloneNode(true);
    for (const empty of root.querySelectorAll('.cui-content [src=""], .cui-text:empty')) empty.remove();
    for (const card of root.querySelectorAll(".cui-card")) {
      if (card.querySelector(".cui-content")?.children.length === 0) card.remove();
      else if (!card.querySelector(".cui-controls")) {
        const copy = controls.cloneNode(true);
        for (const radio of copy.querySelectorAll("[name]")) radio.name = card.dataset.name;
        card.append(copy);
      }
    }
    return [...root.querySelectorAll(".cui-card")];
  }

  // Turkle and the requester site supply the form. As an HTMLQuestion, the page must make its own.
  function findForm() {
    let found = root.closest("form");
    const site = query.get("turkSubmitTo") ?? "";
    if (!/^https?:\/\//.test(site)) return found;
    const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
    if (!found) {
      root.before((found = make("form", { id: "mturk_form" })));
      found.append(root);
    }
    found.method = "post";
    if (!found.getAttribute("action")) found.action = site.replace(/\/$/, "") + "/mturk/externalSubmit";
    if (!found.elements.assignmentId) found.append(make("input", { type: "hidden", name: "assignmentId" }));
    found.elements.assignmentId.value = query.get("assignmentId");
    return found;
  }

  function mark(card) {
    current?.classList.remove("cui-current");
    current = card;
    current?.classList.add("cui-current");
  }

  function goTo(card) {
    mark(card);
    if (!card) return submit.focus();
    crowdui.focus(card);
    card.scrollIntoView({ block: card.offsetHeight < innerHeight - 150 ? "center" : "start" });
  }

  function inSight(card) {
    const { top, bottom } = (card.querySelector(".cui-content") ?? card).getBoundingClientRect();
    return Math.min(bottom, innerHeight - submit.parentElement.offsetHeight) - Math.max(top, 0) > 24;
  }

  function count() {
    const done = cards.length - open().length;
    Object.assign(root.querySelector("progress"), { max: cards.length, value: done });
    status.textContent = submit.disabled ? "Accept the HIT to start." : done + " of " + cards.length + " answered";
  }

  root.addEventListener("crowdui:answer", ({ target, detail }) => {
    target.classList.remove("cui-missing");
    count();
    const next = open().find((card) => cards.indexOf(card) > cards.indexOf(target)) ?? open()[0];
    // Only a key moves the page: under a finger or a mouse, a second click would land on the next item.
    if (detail.byKey) goTo(next);
    else mark(detail.final ? next : target);
  });
  // One item plays at a time, so that the worker does not hear the last one over this one.
  root.addEventListener("play", ({ target }) => {
    for (const media of root.querySelectorAll("audio, video")) if (!target.parentElement.contains(media)) media.pause();
  }, true);
  root.addEventListener("focusin", ({ target }) => mark(target.closest(".cui-card") ?? current));
  document.addEventListener("keydown", (event) => {
    if (current && inSight(current)) crowdui.press(current, event);
    else if (current && /^[0-9a-z]$/.test(event.key) && !event.ctrlKey && !event.metaKey) goTo(current);
  });
  submit.addEventListener("click", (event) => {
    const left = open();
    if (form && !left.length) return;
    event.preventDefault();
    for (const card of left) card.classList.add("cui-missing");
    status.textContent = left.length ? left.length + " still to answer" : "This is a preview, so nothing was sent.";
    if (left.length) goTo(left[0]);
  });

  cards.forEach(crowdui.attach);
  mark(cards[0]);
  addEventListener("pageshow", () => {
    // On a return to the page, the browser puts the sliders back without firing their events.
    cards.forEach(crowdui.showChances);
    count();
  });
  if (query.get("assignmentId") === "ASSIGNMENT_ID_NOT_AVAILABLE") {
    for (const controls of root.querySelectorAll(".cui-controls")) controls.disabled = true;
    submit.disabled = true;
  }
  count();
})();
