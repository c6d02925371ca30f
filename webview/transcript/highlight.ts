/** A search for one letter in a long transcript would otherwise make millions of ranges. */
const MOST = 2000;

/** Marks where `query` occurs, for the `::highlight(found)` style, without touching the text's elements. */
export function highlight(roots: Node[], query: string): void {
  if (!CSS.highlights) return;
  const ranges: Range[] = [];
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  for (const root of query ? roots : []) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text && ranges.length < MOST; text = texts.nextNode()) {
      for (const { index, 0: match } of (text.nodeValue ?? "").matchAll(pattern)) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + match.length);
        if (ranges.push(range) === MOST) break;
      }
    }
  }
  CSS.highlights.set("found", new Highlight(...ranges));
}
