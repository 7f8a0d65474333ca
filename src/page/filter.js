// Narrows the list of entries to those of one kind that hold every word typed.
"use strict";
(() => {
  const filter = document.getElementById("filter");
  const words = document.getElementById("words");
  const kind = document.getElementById("kind");
  const matches = document.getElementById("matches");
  // A page about a ledger that does not verify has no entries.
  if (!(filter && matches && words instanceof HTMLInputElement && kind instanceof HTMLSelectElement)) {
    return;
  }
  /** @type {NodeListOf<HTMLElement>} */
  const items = document.querySelectorAll("#list > li");
  const entries = [...items].map((item) => ({ item, text: (item.textContent ?? "").toLowerCase() }));

  /** @returns {void} */
  const apply = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    for (const { item, text } of entries) {
      const isOfKind = kind.value === "" || item.dataset.kind === kind.value;
      item.hidden = !(isOfKind && wanted.every((word) => text.includes(word)));
    }
    matches.textContent = `${entries.filter(({ item }) => !item.hidden).length} of ${entries.length} shown`;
  };
  filter.addEventListener("input", apply);
  filter.hidden = false;
  apply();
})();
