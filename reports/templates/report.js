"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A click sorts up, the next down, and the third restores the order and the groups.
for (const table of all("table")) {
  const original = [...table.tBodies];
  const heads = [...table.tHead.lastElementChild.cells];
  heads.forEach((head, column) => head.firstElementChild.addEventListener("click", () => {
    const order = { null: "ascending", ascending: "descending" }[head.getAttribute("aria-sort")];
    heads.forEach(each => each.removeAttribute("aria-sort"));
    if (!order) return table.append(...original);
    head.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1;
    const cell = row => row.rows[0].cells[column];
    // Quoted figures are from other machines, and failed plug-ins have no rank: both go last.
    const ranked = row => "value" in cell(row).dataset && !row.rows[0].matches(".quoted") && !row.querySelector(".bad");
    const rows = original.filter(body => body.matches(".row")).sort((a, b) => {
      if (!head.matches(".n")) return sign * cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true });
      if (!ranked(a) || !ranked(b)) return ranked(b) - ranked(a);
      return sign * (cell(a).dataset.value - cell(b).dataset.value);
    });
    // Under a claim, a row means nothing without its heading, so it is sorted within it.
    const within = table.closest("article").id.includes("claims") && all(".group", table).length;
    all(".group", table).forEach(group => within || group.remove());
    if (!within) return table.append(...rows);
    for (const group of all(".group", table)) group.after(...rows.filter(row => row.dataset.group === group.dataset.group));
  }));
}

const filter = document.getElementById("filter");
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const article of all("article")) {
    const rows = all(".row", article);
    for (const row of rows) {
      const text = [row.dataset.group, ...all("th, td", row).map(cell => cell.textContent)].join(" ").toLowerCase();
      row.hidden = !words.every(word => text.includes(word));
    }
    for (const group of all(".group", article)) group.hidden = !rows.some(row => !row.hidden && row.dataset.group === group.textContent);
    article.hidden = rows.every(row => row.hidden);
  }
  for (const section of all("section")) section.hidden = words.length > 0 && all("article", section).every(article => article.hidden);
  for (const charts of all(".charts")) charts.hidden = words.length > 0;
  document.getElementById("nothing").hidden = !words.length || all("article").some(article => !article.hidden);
});
