// Sends each step's form, again and again if need be, and shows the page that comes back.
// The server takes a step only once, so a repeat is harmless. Without this script the forms still work.
(() => {
  const main = document.querySelector("main");
  const TIMEOUT = 20000;
  const LONGEST_PAUSE = 8000;
  const form = () => main.querySelector("form");
  const card = () => main.querySelector(".cui-card:has(.cui-controls)");
  const say = (text) => (main.querySelector(".cui-trouble").textContent = text);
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
    if (card() && crowdui.value(card()) === null) return say("Please choose an answer.");
    sending = true;
    const body = new URLSearchParams(new FormData(form()));
    if (button?.name) body.set(button.name, button.value);
    form().setAttribute("aria-busy", "true");
    for (const control of form().querySelectorAll("fieldset, button")) control.disabled = true;
    let next;
    for (let pause = 500; !(next = await post(body)); pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      say("We cannot reach the server. Please keep this page open: it will keep trying, and nothing is lost.");
      await new Promise((resolve) => setTimeout((wake = resolve), pause * (0.5 + Math.random())));
    }
    main.className = next.className;
    main.innerHTML = next.innerHTML;
    sending = false;
    scrollTo(0, 0);
    begin();
  }

  function begin() {
    if (card()) {
      crowdui.attach(card());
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
  main.addEventListener("crowdui:answer", ({ detail }) => (detail.byKey ? send() : say("")));
  document.addEventListener("keydown", (event) => {
    if (sending) return;
    if (card()) crowdui.press(card(), event);
    else if (event.key === "Enter" && !event.repeat && event.target.matches("[data-focus]")) send();
  });
  addEventListener("online", () => wake());
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
  begin();
})();
