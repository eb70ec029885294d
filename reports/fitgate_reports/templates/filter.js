"use strict";
const filter = document.querySelector(".filter");
if (filter) {
  const search = filter.querySelector("#filter");
  const rows = Array.from(document.querySelectorAll(".checks > tbody > tr"), (row) => ({
    row,
    text: [row.dataset.status, row.dataset.tags, row.querySelector(".name").textContent]
      .join(" ")
      .toLowerCase(),
  }));
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const wanted = Array.from(filter.querySelectorAll(":checked"), (box) => box.value);
    for (const { row, text } of rows) {
      row.hidden = !(wanted.includes(row.dataset.status) && words.every((word) => text.includes(word)));
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    filter.querySelector("output").value = `${shown} of ${rows.length} shown`;
  };
  filter.addEventListener("input", apply);
  filter.hidden = false;
  apply();
}
