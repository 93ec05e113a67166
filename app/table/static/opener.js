// The dialog that opens a record, from a file or from pasted text.

import { $, fill, html } from "./dom.js";
import { openRecord } from "./review.js";

/** `leaving()` gives the signal of the screen that is showing. */
export function prepareOpener(leaving) {
  let reviewing = new AbortController();

  /** After a fault the dialog stays, and so does the text. */
  async function open(file) {
    reviewing.abort();
    reviewing = new AbortController();
    const signal = AbortSignal.any([reviewing.signal, leaving()]);
    $("opener").showModal();
    fill($("opener-fault"), html("span", { class: "quiet" }, `Reviewing ${file.name}…`));
    try {
      await openRecord(file, signal);
      $("pasted").value = "";
    } catch (error) {
      if (!signal.aborted) fill($("opener-fault"), error.message);
    }
  }

  $("open").addEventListener("click", () => $("opener").showModal());
  $("close-opener").addEventListener("click", () => $("opener").close());
  $("choose-file").addEventListener("click", () => $("file").click());
  $("file").addEventListener("change", ({ target }) => {
    if (target.files.length) open(target.files[0]);
    target.value = "";
  });
  $("opener").addEventListener("submit", (event) => {
    event.preventDefault();
    open(new File([$("pasted").value], "pasted.txt"));
  });
  $("opener").addEventListener("close", () => {
    reviewing.abort();
    fill($("opener-fault"));
  });
}
