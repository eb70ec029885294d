"use strict";

// A word such as n=20 matches that setting alone: not n=200, n=20.5 or test_n=20.
function matcher(word) {
  if (!/.=./.test(word)) return (text) => text.includes(word);
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const start = /^\w/.test(word) ? "(?<!\\w)" : "";
  const end = /\w$/.test(word) ? "(?!\\w|\\.\\d)" : "";
  const pattern = new RegExp(start + literal + end);
  return (text) => pattern.test(text);
}

function setUpFilter(filter) {
  const search = filter.querySelector("#filter");
  const boxes = Array.from(filter.querySelectorAll("[type=checkbox]"));
  const rows = Array.from(document.querySelectorAll(".checks > tbody > tr"), (row) => ({
    row,
    status: row.dataset.status,
    text: `${row.dataset.status} ${row.dataset.tags} ${row.querySelector(".name").textContent}`.toLowerCase(),
  }));

  function apply() {
    const matchers = search.value.toLowerCase().split(/\s+/).filter(Boolean).map(matcher);
    const unwanted = boxes.filter((box) => !box.checked).map((box) => box.value);
    const active = matchers.length + unwanted.length > 0;
    let shown = 0;
    for (const { row, status, text } of rows) {
      const hidden = unwanted.includes(status) || !matchers.every((matches) => matches(text));
      if (row.hidden !== hidden) row.hidden = hidden;
      if (!hidden) shown += 1;
    }
    for (const group of document.querySelectorAll(".scenario, .more, .rows")) {
      group.hidden = active && !group.querySelector("tr[data-status]:not([hidden])");
      if (group.matches(".more")) group.open = active;
    }
    for (const overview of document.querySelectorAll(".overview")) overview.hidden = active;
    document.querySelector(".fitgate").classList.toggle("large", shown > 1000);
    filter.querySelector("output").value = `${shown} of ${rows.length} shown`;
    return { search: search.value, unwanted };
  }

  // The controls opt out of the browser's own restoring, which comes too late for `apply`.
  function restore(state) {
    search.value = state?.search ?? "";
    for (const box of boxes) box.checked = !state?.unwanted?.includes(box.value);
    apply();
  }

  filter.addEventListener("input", () => {
    history.replaceState(apply(), "");
    // The list may have shrunk away from under the controls, which stay at the top of the window.
    if (filter.parentElement.getBoundingClientRect().top < 0) filter.parentElement.scrollIntoView();
  });
  // A link in the contents makes an entry with no state, so its scenario is never filtered out.
  window.addEventListener("popstate", () => restore(history.state));
  filter.hidden = false;
  restore(history.state);
}

function setUpCopying(button) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard, but the command is now selected.
      button.textContent = "Press Ctrl+C";
    }
  });
}

document.querySelectorAll(".filter").forEach(setUpFilter);
document.querySelectorAll(".copy").forEach(setUpCopying);
