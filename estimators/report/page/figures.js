// The card around a plot or a drawing, and the ways to take it along: as a picture, as numbers, or on paper.

// `heading` is an h3. picture() gives a canvas, and numbers() the rows of a table, its headings first.
function figureOf(heading, {picture, numbers}, ...children) {
    const save = (extension, blob) => {
        const link = element("a");
        link.download = heading.firstChild.textContent.replace(/[^\p{L}\p{N}._-]+/gu, "_") + extension;
        link.href = URL.createObjectURL(blob);
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    };
    const png = button("PNG", () => captioned(picture(), figure).toBlob(blob => save(".png", blob)));
    const csv = numbers && button("CSV", () => save(".csv", new Blob([csvText(numbers())], {type: "text/csv"})));
    png.title = "Save as a picture";
    if (csv)
        csv.title = "Save the numbers in view";
    const figure = element("figure", "card", element("figcaption", "", heading, element("span", "saving", png, csv)),
                           ...children);
    return figure;
}

// The same around a drawing(). Its legend and its note may be left out.
function drawingFigure(title, canvas, {numbers, legend, note}) {
    return figureOf(element("h3", "", title), {picture: () => canvas, numbers}, legend, canvas,
                    note && element("p", "note", note));
}

// A copy of a picture under its figure's heading and legend, so that it can be read on its own.
function captioned(picture, figure) {
    const MARGIN = 10, LINE = 18, width = picture.clientWidth, height = picture.clientHeight;
    const legend = figure.querySelector(".keys") ?? figure.closest("section")?.querySelector(":scope > .keys");
    let x = 0, y = 1.5 * LINE;
    const entries = [...legend?.children ?? []].map(key => {
        if (x > 0 && x + key.offsetWidth > width)
            [x, y] = [0, y + LINE];
        x += key.offsetWidth + MARGIN;
        return {key, left: x - key.offsetWidth, middle: y + MARGIN};
    });
    const top = MARGIN + y + LINE / 2, copy = element("canvas");
    const pen = blankCanvas(copy, width + 2 * MARGIN, top + height + MARGIN, 2);
    for (const {key, left, middle} of entries) {
        const mark = key.firstChild, end = left + mark.offsetWidth;
        strokeLine(pen, [[left, middle], [end, middle]], mark.style.color, mark.offsetHeight);
        write(pen, key.textContent, end + 6, middle, "left");
    }
    pen.font = "bold " + pen.font;
    write(pen, figure.querySelector("h3").textContent, MARGIN, MARGIN + LINE / 2, "left", COLORS.ink, width);
    pen.drawImage(picture, MARGIN, top, width, height);
    return copy;
}

// A text that a spreadsheet would take for a formula gets an apostrophe before it.
function csvText(rows) {
    const quoted = text => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
    const cellText = cell => typeof cell === "string" ? quoted(cell) : cell ?? "";
    return rows.map(row => row.map(cellText).join(",") + "\n").join("");
}

// A table with a row for each time within the span, from columns {name, times, values}.
function tableByTime(columns, span) {
    const rows = new Map();
    columns.forEach(({times, values}, column) => {
        const [first, end] = indicesWithin(times, span);
        for (let i = first; i < end; i++) {
            if (!rows.has(times[i]))
                rows.set(times[i], [times[i], ...columns.map(() => null)]);
            rows.get(times[i])[column + 1] = values[i];
        }
    });
    return [["t (s)", ...columns.map(column => column.name)], ...[...rows.values()].sort((a, b) => a[0] - b[0])];
}

// The browser lays a page out for printing without letting its scripts draw again. So the page takes the paper's
// width beforehand, and is drawn at that. Tables that are still too wide shrink.
function fitTo(paper) {
    document.body.classList.toggle("paper", paper);
    document.querySelectorAll("details").forEach(folded => folded.open ||= paper);
    document.querySelectorAll("canvas").forEach(canvas => canvas.repaint?.());
    for (const table of document.querySelectorAll("table")) {
        table.style.zoom = "";
        if (paper && table.offsetWidth > table.parentNode.clientWidth)
            table.style.zoom = 0.97 * table.parentNode.clientWidth / table.offsetWidth;
    }
}

addEventListener("beforeprint", () => fitTo(true));
addEventListener("afterprint", () => fitTo(false));
