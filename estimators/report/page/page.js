// Lays out the page: the verdict first, then the command's tables and charts, then one run at a time.

function showPage(content) {
    const {runs, blocks} = content, main = document.querySelector("main");
    // With one run and no tables of the command's own, the page is all about that run.
    const single = runs.length === 1 && !blocks.length ? runs[0] : null;
    const verdict = !single ? content
        : {...content, findings: content.findings.concat(single.findings), facts: content.facts.concat(single.facts)};
    document.title = `sheave ${content.command}: ${content.subject}`;
    main.append(element("div", "subject", element("b", "", "sheave " + content.command), " · ", content.subject,
                        single && " on " + single.name),
                verdictCard("h1", verdict), blocksOf(blocks) || "");
    if (runs.length > 1)
        showRuns(main, runs);
    else if (runs.length)
        showRun(main.appendChild(element("div")), runs[0],
                !single && element("span", "picker", "Run: " + runs[0].name));
    main.append(element("footer", "", element("p", "", element("code", "", content.line)),
        element("p", "", `Written by Sheave ${content.version}. Plots against time use dygraphs (MIT).`)));
}

showPage(readContent());
