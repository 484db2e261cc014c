// Text copied from a web page or a chatbot has its links only in the clipboard's HTML. It is pasted as Markdown.
const UNSEEN = 'title, script, style, template, svg, [hidden], [data-style*="display: none"], [data-style*="display:none"]';
const BLOCKS = /^(p|div|dl|dt|dd|blockquote|section|article|aside|main|header|footer|figure|figcaption|details|summary)$/;

const literal = (text) => text.replace(/\s+/g, " ").replace(/[\\*`<]|~(?=~~)/g, "\\$&");
const oneLine = (text) => text.replace(/\s+/g, " ").trim();
const block = (text) => `\n\n${text}\n\n`;
const addressOf = (link) => link.getAttribute("href")?.trim() ?? "";
const isWeb = (address) => /^https?:\/\//i.test(address);
const inside = (element) => [...element.childNodes].map(markdownOf).join("");

function linkOf(element) {
  const [address, words] = [addressOf(element), inside(element)];
  // A browser copies the link to a note with the whole address of its page.
  const place = address.split("#")[1];
  const target = place && element.getRootNode().getElementById(place)?.matches("li") ? `#${place}` : address;
  if (!isWeb(target) && !target.startsWith("#")) return words;
  const label = oneLine(words).replace(/[[\]]/g, "\\$&");
  const [before, after] = [/^\s/, /\s$/].map((edge) => (edge.test(words) ? " " : ""));
  return `${before}[${label}](<${target.replace(/[<>\s]/g, encodeURIComponent)}>)${after}`;
}

function itemOf(element) {
  const list = element.parentElement;
  const number = list.matches("ol") && (element.value || list.start + [...list.children].indexOf(element));
  const bullet = number ? `${number}. ` : "- ";
  const anchor = /^[^"<>]+$/.test(element.id) ? `<a id="${element.id}"></a>` : "";
  return `\n${bullet}${anchor}${tidy(inside(element)).replaceAll("\n", `\n${"\t".repeat(bullet.length)}`)}`;
}

function tableOf(element) {
  const cellsOf = (cell) => [oneLine(inside(cell)).replaceAll("|", "\\|"), ...Array(cell.colSpan - 1).fill("")];
  const rows = [...element.rows].map((row) => [...row.cells].flatMap(cellsOf));
  const width = Math.max(0, ...rows.map((row) => row.length));
  // Markdown cuts every row to the width of the first.
  const line = (row) => `| ${Array.from({ length: width }, (_, at) => row[at] ?? "").join(" | ")} |`;
  const lines = rows.toSpliced(1, 0, Array(width).fill("---")).map(line);
  return block(element.caption ? inside(element.caption) : "") + block(width ? lines.join("\n") : "");
}

function markdownOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return literal(node.data);
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches(UNSEEN)) return "";
  const tag = node.localName;
  if (tag === "a") return linkOf(node);
  if (tag === "li") return itemOf(node);
  if (tag === "br") return "\n\n";
  if (tag === "sup") return `<sup>${inside(node)}</sup>`;
  if (tag === "table" && !node.querySelector("table")) return tableOf(node);
  if (tag === "code" && !node.querySelector("a")) return `\`${oneLine(node.textContent)}\``;
  if (tag === "pre" && !node.querySelector("a")) return block(`~~~~\n${node.textContent.replaceAll(" ", "\t")}\n~~~~`);
  if (/^h[1-6]$/.test(tag)) return block(`${"#".repeat(tag[1])} ${oneLine(inside(node))}`);
  return BLOCKS.test(tag) || node.matches("ul, ol, td, th, pre") ? block(inside(node)) : inside(node);
}

/** Spaces around the ends of lines mean nothing in HTML. Until the end, a tab stands for a space that counts. */
const tidy = (text) => text.replace(/ *\n */g, "\n").replace(/\n{3,}/g, "\n\n").trim();

/** A box's paste handler. Plain text does as well if each link shows its own address. */
export function keepLinks(event) {
  // The page's policy would log an error for each inline style, so those are renamed.
  const html = event.clipboardData.getData("text/html").replace(/(<\w[^<>]*?\s)style=/gi, "$1data-style=");
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html }); // Nothing in it loads or runs.
  const isHidden = (link) => isWeb(addressOf(link)) && link.textContent.trim() !== addressOf(link);
  if (![...content.querySelectorAll("a")].some(isHidden)) return;
  event.preventDefault();
  const box = event.currentTarget;
  const markdown = inside(content);
  // It must not run on from the text that is there.
  const apart = (neighbour) => (neighbour ? (markdown.includes("\n") ? "\n\n" : neighbour.trim() && " ") : "");
  const [before, after] = [box.value[box.selectionStart - 1], box.value[box.selectionEnd]].map(apart);
  const pasted = before + tidy(markdown).replaceAll("\t", " ") + after;
  // execCommand could be undone, but takes minutes over a long report.
  box.setRangeText(pasted, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input"));
}
