  // Part of question.js: pictures, sounds and films.
  const RETRY_MS = 1000;
  const PICTURES = ".cui-content > img, .cui-part > img";

  function hasLoaded(card) {
    if (all(card, PICTURES).every((picture) => picture.complete && !picture.dataset.retrying)) return true;
    tip(card, {{ say("The picture is still loading. Please wait for it.") | tojson }});
    return false;
  }

  const toolButton = (textContent, onclick) => make("button", { type: "button", className: "cui-tool", textContent, onclick });

  function note(card, fault, remedy) {
    const textContent = card.querySelector(".cui-broken") ? fault + " " + remedy : fault;
    return make("p", { className: "cui-failed", textContent });
  }

  // An enlarged picture scrolls in its place, so the choices stay in reach.
  function offerEnlarging(card, picture) {
    const names = [{{ say("Enlarge") | tojson }}, {{ say("Shrink") | tojson }}];
    const button = toolButton(names[0], (event) => {
      const shape = picture.naturalWidth / picture.naturalHeight || 1;
      const fitted = Math.min(picture.clientWidth, picture.clientHeight * shape);
      const large = (picture.closest(".cui-part") ?? card).classList.toggle("cui-enlarged");
      const room = Math.min(picture.parentElement.clientWidth, 900);
      picture.style.width = large ? Math.max(room, 2 * fitted, Math.min(picture.naturalWidth, 300 * shape)) + "px" : "";
      button.textContent = names[Number(large)];
      if (event.detail) card.focus({ preventScroll: true }); // so that Enter is not taken by the button
    });
    button.classList.add("cui-enlarge");
    picture.before(button);
    picture.addEventListener("click", () => button.click());
    return button;
  }

  function watchMedia(card, media) {
    const enlarge = media.matches(PICTURES) && offerEnlarging(card, media);
    let tries = 0;
    const load = () => {
      delete media.dataset.retrying;
      media.setAttribute("src", media.getAttribute("src"));
    };
    const fail = () => {
      if (media.dataset.retrying) return; // a failure can be seen before its event arrives
      if (++tries === 1) {
        media.dataset.retrying = "true";
        return setTimeout(load, RETRY_MS);
      }
      const failed = note(card, {{ say("This did not load.") | tojson }}, {{ say("Try again, or choose “Did not load”.") | tojson }});
      failed.append(" ", toolButton({{ say("Try again") | tojson }}, () => {
        failed.replaceWith(...[enlarge, media].filter(Boolean));
        card.focus({ preventScroll: true });
        load();
      }));
      if (enlarge) enlarge.remove();
      media.replaceWith(failed);
      tip(card, "");
    };
    if (media.error || (media.complete && !media.naturalWidth)) fail();
    media.addEventListener("error", fail);
    media.addEventListener("load", () => {
      allowLook(card);
      tip(card, "");
    });
{% if page is not defined or page.has_named_fields %}
    media.addEventListener("play", () => all(card, ".cui-part > :is(audio, video)").forEach((other) => other !== media && other.pause()));
{% endif %}
    // A browser that lacks a video's codec reports no error, and plays the sound alone.
    const checkPicture = () => {
      if (media.videoWidth !== 0) return;
      media.classList.add("cui-no-picture");
      const fault = {{ say("Your browser shows no picture for this.") | tojson }};
      media.before(note(card, fault, {{ say("If you need one, choose “Did not load”.") | tojson }}));
    };
    if (media.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA) checkPicture();
    else media.addEventListener("loadeddata", checkPicture, { once: true });
  }
