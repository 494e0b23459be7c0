// The results widget: uploads, chosen or dropped.

const PIECE_BYTES = 4_000_000; // Jupyter closes the connection on a message of more than 10 MB

function render({ model, el }) {
  const view = new View(model, el);
  const { root } = view;

  async function upload(role, files) {
    const most = Number(root.querySelector("[data-most-bytes]").dataset.mostBytes);
    for (const [place, file] of files.entries()) {
      // For a file over the limit, start past it: the kernel refuses at once, in its own words.
      for (let offset = file.size > most ? file.size : 0; ; offset += PIECE_BYTES) {
        const piece = await file.slice(offset, offset + PIECE_BYTES).arrayBuffer();
        if (!(await view.send("piece", { name: file.name, offset, place }, piece.byteLength ? [piece] : []))) return;
        if (offset + PIECE_BYTES >= file.size) break;
      }
    }
    if (files.length) view.send("uploaded", { role });
  }

  root.addEventListener("change", ({ target }) => {
    if (target.dataset.correct) target.form.requestSubmit();
    if (target.type !== "file") return;
    upload(target.dataset.role, [...target.files]);
    target.value = ""; // so that the same file can be chosen again
  });

  for (const type of ["dragover", "drop"]) {
    root.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
      if (type === "drop") upload("answers", [...event.dataTransfer.files]);
    });
  }

  view.draw();
}

export default { render };
