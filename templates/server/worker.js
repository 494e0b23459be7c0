// Sends each step's form, again and again if need be, and shows the page that comes back.
// The server takes a step only once, so a repeat is harmless. Without this script the forms still work.
(() => {
  const main = document.querySelector("main");
  const TIMEOUT = 20000;
  const LONGEST_PAUSE = 8000;
  const form = () => main.querySelector("form");
  const card = () => main.querySelector(".cui-card:has(.cui-controls)");
  const say = (text) => (main.querySelector(".cui-trouble").textContent = text);
  const DOUBLE_ENTER_MS = 500;
  let shownAt = 0;
  let entered = false; // whether the latest key was Enter
  let sending = false;
  let wake = () => {};

  // The next page, or null if the network, a proxy or the server failed.
  async function post(body) {
    try {
      const reply = await fetch(location.href, { method: "POST", body, signal: AbortSignal.timeout?.(TIMEOUT) });
      return new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main.cui-served");
    } catch {
      return null;
    }
  }

  async function send(button) {
    if (sending) return;
    const sent = button?.form ?? form();
    const lacksAnswer = card() && sent.contains(card()) && crowdui.value(card()) === null;
    if (lacksAnswer) return say({{ say("Please choose an answer.") | tojson }});
    sending = true;
    const body = new URLSearchParams(new FormData(sent));
    if (button?.name) body.set(button.name, button.value);
    form().setAttribute("aria-busy", "true");
    for (const control of main.querySelectorAll("fieldset, button")) control.disabled = true;
    let next;
    for (let pause = 500; !(next = await post(body)); pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      say({{ say("We cannot reach the server. Please keep this page open: it will keep trying, and nothing is lost.") | tojson }});
      await new Promise((resolve) => setTimeout((wake = resolve), pause * (0.5 + Math.random())));
    }
    main.className = next.className;
    main.innerHTML = next.innerHTML;
    sending = false;
    scrollTo(0, 0);
    begin();
  }

  function begin() {
    shownAt = performance.now();
    main.querySelectorAll(".cui-card").forEach(crowdui.attach);
    if (card()) {
      if (form().dataset.earlier) crowdui.restore(card(), form().dataset.earlier);
      crowdui.focus(card());
    } else (main.querySelector("[data-focus]") ?? main.querySelector("h1")).focus({ preventScroll: true });
    const back = main.querySelector("[data-redirect]");
    if (back) setTimeout(() => back.click(), 1500);
  }

  main.addEventListener("submit", (event) => {
    event.preventDefault();
    send(event.submitter);
  });
  // The second half of a double click would land on the next page.
  main.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
  // There is no way back from the end, so a key alone does not send the last answer.
  main.addEventListener("crowdui:answer", ({ detail }) => {
    if (!detail.byKey) say("");
    else if (entered || !("final" in form().dataset)) send();
    else say({{ say("This is the last item. Check your answer, then press Enter to finish.") | tojson }});
  });
  document.addEventListener("keydown", (event) => {
    entered = event.key === "Enter";
    if (sending || (card() && crowdui.press(card(), event)) || event.repeat) return;
    const typing = event.target.matches("textarea, input:not([type=radio])");
    if (event.key === "Backspace" && !typing) main.querySelector(".cui-last button")?.click();
    else if (entered && event.target.matches("[data-focus]") && performance.now() - shownAt > DOUBLE_ENTER_MS) send();
  });
  addEventListener("online", () => wake());
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
  begin();
})();
