// Tables, and lists that are fetched a page at a time.

/** @import { Child } from "./dom.js" */
/** @import { List, Query } from "./api.js" */
import { get } from "./api.js";
import { fill, focusOn, h } from "./dom.js";
import { number } from "./format.js";
import { button, row, stack } from "./ui.js";

const PAGE_SIZE = 25;

/**
 * @template Item
 * @param {string} caption
 * @param {Item[]} items
 * @param {Record<string, (item: Item) => Child>} columns
 */
export function table(caption, items, columns) {
  const headers = Object.keys(columns).map((name) => h("th", { scope: "col" }, name));
  // On a narrow screen the cells are stacked, each under its `data-label`.
  const cells = (/** @type {Item} */ item) =>
    Object.entries(columns).map(([name, cell]) => h("td", { "data-label": name }, cell(item)));
  const rows = items.map((item) => h("tr", {}, cells(item)));
  const head = h("thead", {}, h("tr", {}, headers));
  return h("table", { class: "list" }, h("caption", { class: "unseen" }, caption), head, h("tbody", {}, rows));
}

/**
 * @template Item
 * @param {string} path
 * @param {(items: Item[]) => Child} render
 * @param {(query: Query) => Child} renderEmpty
 */
export function pagedList(path, render, renderEmpty) {
  const [body, tally] = [h("div"), h("span", { class: "hint", role: "status" })];
  /** @type {{query: Query, items: Item[], after: string | null}} */
  let shown = { query: {}, items: [], after: null };

  async function extend() {
    const list = shown;
    /** @type {List<Item>} */
    const page = await get(path, { ...list.query, limit: PAGE_SIZE, after: list.after });
    // A slow reply must not replace that of a later filter.
    if (list !== shown) return;
    list.items.push(...page.data);
    list.after = page.last_id;
    draw(page.has_more);
  }

  /** @param {boolean} hasMore */
  function draw(hasMore) {
    fill(body, shown.items.length ? render(shown.items) : renderEmpty(shown.query));
    tally.textContent = `${number(shown.items.length)} shown${hasMore ? ", and there are more" : ""}.`;
    tally.classList.toggle("unseen", !hasMore);
    if (!hasMore && document.activeElement === more) focusOn(body);
    more.hidden = !hasMore;
  }

  const more = button("Show more", extend, "small");
  more.hidden = true;
  return {
    node: stack(body, row(more, tally)),
    /** Starts again from the first page. @param {Query} [query] */
    load(query = shown.query) {
      shown = { query, items: [], after: null };
      return extend();
    },
    /** Takes out an item that was deleted, and keeps the pages that are loaded. @param {Item} item */
    remove(item) {
      shown.items = shown.items.filter((other) => other !== item);
      // The server no longer knows the deleted item as a place to go on from.
      shown.after = /** @type {{id: string} | undefined} */ (shown.items.at(-1))?.id ?? null;
      draw(!more.hidden);
      focusOn(body);
    },
  };
}
