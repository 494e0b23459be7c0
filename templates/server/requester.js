// Keeps the requester's page up to date, while it is in view.
(() => {
  const EVERY = 5000;
  const trouble = document.querySelector(".cui-trouble");

  async function refresh() {
    const reply = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const html = fresh.getElementById(part.id).innerHTML;
      if (part.innerHTML === html) continue;
      const scrolled = part.querySelector(".cui-table")?.scrollLeft;
      part.innerHTML = html;
      if (scrolled) part.querySelector(".cui-table").scrollLeft = scrolled;
    }
  }

  async function loop() {
    try {
      if (!document.hidden) await refresh();
      trouble.textContent = "";
    } catch {
      trouble.textContent = "The server is not answering, so these figures may be old.";
    }
    setTimeout(loop, EVERY);
  }

  setTimeout(loop, EVERY);
})();
