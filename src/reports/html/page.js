// Filters each list. A link can preset a filter: report.html#findings=epoch
"use strict";
const preset = new URLSearchParams(location.hash.slice(1));
for (const list of document.querySelectorAll(".list")) {
  const find = (selector) => list.querySelector(selector);
  const lines = find("template").content.textContent.split("\n").slice(0, -1);
  const gradeOf = (line) => line.slice(0, line.indexOf("\t"));
  const first = find("tbody").rows.length;
  let limit = first;

  const show = () => {
    const words = find("input").value.toLowerCase().split(" ").filter(Boolean);
    const grade = find("select").value;
    const matches = lines.filter((line) => (!grade || gradeOf(line) === grade) &&
        words.every((word) => line.toLowerCase().includes(word)));
    const body = document.createElement("tbody");
    for (const line of matches.slice(0, limit)) {
      const row = body.insertRow();
      row.className = gradeOf(line);
      for (const cell of line.split("\t")) row.insertCell().textContent = cell;
    }
    find("tbody").replaceWith(body);
    find(".count").textContent =
        `Showing ${body.rows.length} of ${matches.length.toLocaleString("en")}.`;
    find("button").hidden = matches.length <= limit;
  };

  find("select").add(new Option("all", ""));
  for (const grade of new Set(lines.map(gradeOf))) find("select").add(new Option(grade));
  find("input").value = preset.get(list.dataset.name) || "";
  find(".controls").hidden = false;
  find(".controls").addEventListener("input", () => {
    limit = first;
    show();
  });
  find("button").addEventListener("click", () => {
    limit += 500;
    show();
  });
  show();
}
