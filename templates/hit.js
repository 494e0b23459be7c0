// A page of several cards with one Submit button, on Mechanical Turk, on Turkle or opened from disk.
(() => {
  const root = document.getElementById("cui-hit");
  const submit = root.querySelector("[type=submit]");
  const status = root.querySelector("[role=status]");
  const query = new URLSearchParams(location.search);
  // A user's own question.js may be older than these three.
  const {
    draft = crowdui.value,
    words = (card) => card.querySelector(":checked")?.closest("label").querySelector("b")?.textContent,
    dropEmpty = (card) => card.querySelectorAll('.cui-content [src=""], .cui-text:empty').forEach((empty) => empty.remove()),
  } = crowdui;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const cards = fillCards();
{% if page.pair %}
  swapSides();
{% endif %}
  const form = findForm();
  const open = () => cards.filter((card) => crowdui.value(card) === null);
  const change = root.querySelector(".cui-last button");
  const store = keeper();
  const KEPT_MS = 7 * 24 * 3600 * 1000;
  let current = null;
  let last = null;

  // The template has a place for every kind of content in every slot. Drop those that this row left empty.
  function fillCards() {
    const controls = root.querySelector(".cui-controls").cloneNode(true);
    for (const card of root.querySelectorAll(".cui-card")) {
      card.tabIndex = -1;
      dropEmpty(card);
      if (card.querySelector(".cui-content")?.children.length === 0) card.remove();
      else if (!card.querySelector(".cui-controls")) {
        const copy = controls.cloneNode(true);
        for (const input of copy.querySelectorAll("[name]")) input.name = input.name.replace(/^answer_1/, card.dataset.name);
        card.append(copy);
      }
    }
    return [...root.querySelectorAll(".cui-card")];
  }

{% if page.pair %}
  // Some pairs arrive swapped, in secret. Each assignment swaps again, the same way on every reload, and says how.
  function swapSides() {
    const letters = cards.map((card, at) => {
      let hash = 0;
      for (const char of [at, query.get("assignmentId"), query.get("workerId"), "sides"].join()) {
        hash = Math.imul(hash ^ (hash >>> 15) ^ char.codePointAt(0), 0x9e3779b1);
      }
      if (hash < 0) crowdui.swap(card);
      return hash < 0 ? "y" : "n";
    });
    root.append(make("input", { type: "hidden", name: "crowdui_swaps", value: letters.join("") }));
  }

{% endif %}
  // Turkle and the requester site supply the form. As an HTMLQuestion, the page must make its own.
  function findForm() {
    let found = root.closest("form");
    const site = query.get("turkSubmitTo") ?? "";
    if (!/^https?:\/\//.test(site)) return found;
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

  // Answers outlast a reload, and are shared with other tabs on the same assignment. A frame may be denied storage,
  // and a preview has no assignment, so they also go in the tab's history.
  function keeper() {
    const shown = cards.flatMap((card) => [...card.querySelectorAll(".cui-content > *, [type=radio]")]);
    let digest = 0;
    for (const char of shown.map((part) => part.outerHTML).join()) digest = (Math.imul(digest, 31) + char.codePointAt(0)) | 0;
    const key = ["crowdui", query.get("assignmentId"), query.get("workerId"), digest].join(" ");
    const attempt = (use) => {
      try {
        return use();
      } catch {
        return null;
      }
    };
    const shared = (use) => (query.get("assignmentId") ? attempt(use) : null);
    return {
      key,
      read: () => (shared(() => JSON.parse(localStorage.getItem(key))) ?? history.state?.[key])?.answers,
      write(answers) {
        const kept = { answers, at: Date.now() };
        attempt(() => history.replaceState({ ...history.state, [key]: kept }, ""));
        shared(() => localStorage.setItem(key, JSON.stringify(kept)));
      },
      forgetOld: () => shared(() => {
        for (const [name, text] of Object.entries(localStorage)) {
          if (name.startsWith("crowdui ") && JSON.parse(text).at < Date.now() - KEPT_MS) localStorage.removeItem(name);
        }
      }),
    };
  }

  function recall() {
    // On a return to the page, the browser puts the sliders back without firing their events.
    cards.forEach(crowdui.showChances);
    store.read()?.forEach((earlier, at) => crowdui.restore(cards[at], earlier));
    for (const card of cards) if (crowdui.value(card) !== null) card.classList.remove("cui-missing");
    if (last) showLast(last);
    count();
  }

  function showLast(card) {
    last = card;
    const answer = words(card);
    if (!change || !answer) return;
    const values = { "{number}": cards.indexOf(card) + 1, "{answer}": "\u2068" + answer + "\u2069" };
    change.previousElementSibling.textContent = {{ say("Item {number}: you answered “{answer}”.") | tojson }}.replace(/{\w+}/g, (name) => values[name]);
    change.parentElement.hidden = false;
  }

  function mark(card) {
    current?.classList.remove("cui-current");
    current = card;
    current?.classList.add("cui-current");
  }

  function goTo(card) {
    mark(card);
    if (!card) {
      crowdui.focus(last); // the key that answered it must not also submit, if it is pressed twice
      return submit.focus({ preventScroll: true });
    }
    crowdui.focus(card);
    card.scrollIntoView({ block: card.offsetHeight < innerHeight - 150 ? "center" : "start" });
  }

  function count() {
    const done = cards.length - open().length;
    Object.assign(root.querySelector("progress"), { max: cards.length, value: done });
    const progress = {{ say("{done} of {size} answered") | tojson }}.replace("{done}", done).replace("{size}", cards.length);
    status.textContent = submit.disabled ? {{ say("Accept the HIT to start.") | tojson }} : progress;
  }

  root.addEventListener("crowdui:answer", ({ target, detail }) => {
    target.classList.remove("cui-missing");
    store.write(cards.map((card) => draft(card)));
    showLast(target);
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
    if (event.key === "Enter" && event.target === submit && event.repeat) event.preventDefault();
    else if (crowdui.press(current ?? last ?? cards[0], event)) return;
    else if (event.key === "Backspace" && !event.target.matches("textarea, input:not([type=radio], [type=checkbox], [type=submit])")) change?.click();
  });
  change?.addEventListener("click", () => last && goTo(last));
  submit.addEventListener("click", (event) => {
    if (!event.detail && last?.matches(".cui-fresh")) return event.preventDefault();
    const left = open();
    if (form && !left.length) return;
    event.preventDefault();
    for (const card of left) {
      card.classList.add("cui-missing");
      card.querySelector("h2")?.setAttribute("data-missing", {{ say("not answered yet") | tojson }});
    }
    const missing = {{ say("{count} still to answer") | tojson }}.replace("{count}", left.length);
    status.textContent = left.length ? missing : {{ say("This is a preview, so nothing was sent.") | tojson }};
    if (left.length) goTo(left[0]);
  });

  [...cards, ...root.querySelectorAll(".cui-examples figure")].forEach(crowdui.attach);
  store.forgetOld();
  recall();
  mark(open()[0] ?? cards[0]);
  addEventListener("pageshow", recall);
  addEventListener("storage", ({ key }) => key === store.key && recall());
  if (query.get("assignmentId") === "ASSIGNMENT_ID_NOT_AVAILABLE") {
    for (const controls of root.querySelectorAll(".cui-controls")) controls.disabled = true;
    submit.disabled = true;
  }
  count();
})();
