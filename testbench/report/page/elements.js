// Building the page. Whatever comes from the report goes in as text, never as markup.

/**
 * Spells out the characters that would be invisible, or would reorder the text around them.
 * @param {string} text
 * @returns {string}
 */
function visible(text) {
	return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
		const code = character.charCodeAt(0);
		return (code > 0xff ? "\\u" : "\\x") + code.toString(16).padStart(2, "0");
	});
}

/**
 * @param {string} text
 * @returns {string}
 */
function oneLine(text) {
	return text.replace(/\n/g, "\\x0a");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Content} contents those that are missing are left out
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, classes, ...contents) {
	const element = document.createElement(tag);
	if (classes)
		element.className = classes;
	for (const content of contents) {
		if (content)
			element.append(typeof content === "string" ? visible(content) : content);
	}
	return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
function button(label, action) {
	const element = make("button", "", label);
	element.addEventListener("click", action);
	return element;
}

/**
 * @param {string} purpose
 * @param {string[]} labels
 * @param {() => void} action
 * @returns {HTMLSelectElement}
 */
function menu(purpose, labels, action) {
	const element = make("select", "", ...labels.map((label) => make("option", "", label)));
	element.setAttribute("aria-label", purpose);
	element.addEventListener("change", action);
	return element;
}

/**
 * @param {string[]} sentences
 * @returns {HTMLElement}
 */
function bullets(sentences) {
	const list = make("ul", "");
	return make("div", "", list, pager(list, 50, (text) => make("li", "", text), sentences).bar);
}

/**
 * @param {[string, Content][]} fields those without a value are left out
 * @returns {HTMLElement}
 */
function definitions(fields) {
	return make("dl", "", ...fields.flatMap(([name, value]) => value ? [make("dt", "", name), make("dd", "", value)] : []));
}

const NAMES_LISTED = 5;

/**
 * @param {string[]} names
 * @returns {string}
 */
function listNames(names) {
	const first = names.slice(0, NAMES_LISTED).map(oneLine).join(", ");
	return names.length > NAMES_LISTED ? `${first} and ${whole(names.length - NAMES_LISTED)} more` : first;
}

/**
 * @param {string[]} headings one that starts with # stands over numbers
 * @param {HTMLTableSectionElement} body
 * @returns {HTMLElement}
 */
function table(headings, body) {
	const cells = headings.map((text) => make("th", text[0] === "#" ? "number" : "", text.replace(/^#/, "")));
	return make("div", "wide", make("table", "", make("thead", "", make("tr", "", ...cells)), body));
}

/**
 * Shows a long list a page at a time, so that the document stays small.
 * @template Item
 * @param {HTMLElement} container
 * @param {number} size
 * @param {(item: Item) => HTMLElement} render
 * @param {Item[]} items
 * @returns {{bar: HTMLElement, show: (items: Item[]) => void}}
 */
function pager(container, size, render, items) {
	let first = 0;
	const position = make("span", "faint");
	const previous = button("Previous", () => turnTo(first - size));
	const next = button("Next", () => turnTo(first + size));
	const bar = make("div", "bar", previous, next, position);

	/** @param {number} index @returns {void} */
	function turnTo(index) {
		const shown = items.slice(index, index + size);
		first = index;
		container.replaceChildren(...shown.map(render));
		position.textContent = items.length ? `${whole(first + 1)} to ${whole(first + shown.length)} of ${whole(items.length)}` : "Nothing matches.";
		previous.disabled = first === 0;
		next.disabled = first + size >= items.length;
		bar.style.display = items.length && items.length <= size ? "none" : "";
	}

	turnTo(0);
	return {bar, show: (others) => { items = others; turnTo(0); }};
}

/**
 * @param {(words: string) => void} action gets the text in lower case
 * @returns {HTMLInputElement}
 */
function searchBox(action) {
	const input = make("input", "");
	input.type = "search";
	input.placeholder = "Filter";
	input.setAttribute("aria-label", "Filter");
	input.addEventListener("input", () => action(input.value.toLowerCase()));
	return input;
}

const wholeFormat = new Intl.NumberFormat("en");

/**
 * @param {number} count
 * @returns {string}
 */
function whole(count) {
	return wholeFormat.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
function counted(count, noun) {
	return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @param {number} digits
 * @returns {string}
 */
function rough(value, digits = 3) {
	return String(Number(value.toPrecision(digits)));
}

/**
 * @param {number} nanoseconds
 * @param {number} digits
 * @returns {string}
 */
function duration(nanoseconds, digits = 3) {
	const power = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.abs(nanoseconds)) / 3)));
	return `${rough(nanoseconds / 1000 ** power, digits)} ${["ns", "µs", "ms", "s"][power]}`;
}
