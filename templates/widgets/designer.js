// The designer: drags, and the frame that shows the worker's page.

const LIVE_MS = 350; // a search that takes longer waits until the control is let go
const PAGE_DELAY_MS = 120;

// The shares of the labels at a point of the picture, whose corners are where each label is certain.
function sharesAt(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const [a, b, c] = svg.dataset.corners.split(" ").map((corner) => corner.split(",").map(Number));
  if (!c) return [(x - b[0]) / (a[0] - b[0]), (a[0] - x) / (a[0] - b[0])];
  const area = (p, q, r) => (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]);
  return [area([x, y], b, c), area(a, [x, y], c), area(a, b, [x, y])].map((part) => part / area(a, b, c));
}

function render({ model, el }) {
  let timer;
  const view = new View(model, el, () => {
    clearTimeout(timer);
    timer = setTimeout(showPage, PAGE_DELAY_MS);
  });
  const { root } = view;

  function showPage() {
    const frame = root.querySelector("iframe");
    if (!frame) return;
    const quoted = (address) => address.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    let page = frame.parentElement.dataset.page;
    for (const [token, address] of Object.entries(model.get("_media"))) page = page.replace(token, () => quoted(address));
    if (frame.srcdoc !== page) frame.srcdoc = page;
  }

  root.addEventListener("input", ({ target }) => {
    if (target.type !== "range") return;
    target.parentElement.querySelector("[type=number]").value = target.value;
    if (view.tookMs < LIVE_MS) view.set(target.dataset.set, target.value);
  });

  root.addEventListener("pointerdown", (down) => {
    const svg = down.target.closest("svg[data-corners]");
    if (!svg || down.button) return;
    const corners = svg.dataset.corners.split(" ").map((corner) => corner.split(",").map(Number));
    const follow = (event) => {
      const shares = sharesAt(svg, event).map((share) => Math.max(share, 0));
      const total = shares.reduce((a, b) => a + b);
      const at = (axis) => shares.reduce((sum, share, label) => sum + (share * corners[label][axis]) / total, 0);
      svg.querySelector(".cui-prior").setAttribute("transform", `translate(${at(0)} ${at(1)})`);
      if (event.type === "pointerup" || view.tookMs < LIVE_MS) view.set("prior", shares);
    };
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = svg.onpointerup = follow;
    svg.onlostpointercapture = () => (svg.onpointermove = svg.onpointerup = null);
    follow(down);
  });

  view.draw();
}

export default { render };
