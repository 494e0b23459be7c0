// The live view: it asks for fresh figures while it is on the screen.

const EVERY_MS = 3000;

function render({ model, el }) {
  const view = new View(model, el);
  const timer = setInterval(() => {
    // A row must not move from under a pointer that is about to block its worker.
    const aiming = view.root.querySelector("td button:hover");
    if (!view.waiting && !aiming && !document.hidden && view.root.checkVisibility()) view.send("refresh");
  }, EVERY_MS);
  view.draw();
  return () => clearInterval(timer);
}

export default { render };
