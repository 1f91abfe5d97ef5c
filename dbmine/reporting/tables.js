for (const block of document.querySelectorAll(".interactive")) {
  const body = block.querySelector("tbody"), rows = [...body.rows], headings = [...block.querySelectorAll("th")];
  const search = block.querySelector("[type=search]"), limits = [...block.querySelectorAll("[type=number]")];
  const textOf = row => [...row.querySelectorAll("td:not(.number)")].map(cell => cell.textContent).join(" ").toLowerCase();

  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const isHigh = limit => limit.value === "" || +row.cells[limit.dataset.column].dataset.value >= +limit.value;
      row.hidden = !(words.every(word => textOf(row).includes(word)) && limits.every(isHigh));
    }
    block.querySelector("output").textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length}`;
  };
  block.addEventListener("input", filter);
  filter();

  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const isNumber = heading.classList.contains("number");
    const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = descends ? "descending" : "ascending";
    const compare = (a, b) => isNumber ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
    body.append(...[...rows].sort((a, b) => compare(a.cells[column], b.cells[column]) * (descends ? -1 : 1)));
  }));
}
