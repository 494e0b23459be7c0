// Keeps the requester's page up to date, while it is in view, and sends its blocks.
(() => {
  const EVERY = 5000;
  const trouble = document.querySelector(".cui-trouble");

  async function refresh(request) {
    const reply = await fetch(location.href, request);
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

  document.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(event.target));
    body.set("step", event.submitter.value);
    const question = `Block ${body.get("worker")}? Any sitting under way ends, and this worker's answers are left out of the labels. What was earned stays owed.`;
    if (body.get("step") === "block" && !confirm(question)) return;
    try {
      await refresh({ method: "POST", body });
    } catch {
      alert("The server did not answer, so this may not have been saved. Try again.");
    }
  });

  setTimeout(loop, EVERY);
})();
