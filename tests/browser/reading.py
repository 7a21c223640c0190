"""Reads the web view's pages, and moves between them."""


def rows(page, table):
    return page.get_by_role("group", name=table, exact=True).locator("tbody tr")


def cells(page, table, *columns):
    texts = rows(page, table).evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    )
    return [tuple(row[each].replace("\xa0", " ") for each in columns) for row in texts]


def listed(page, table="Runs"):
    return rows(page, table).evaluate_all("rows => rows.map(row => row.dataset.run)")


def follow(page, role, name, within="body"):
    with page.expect_navigation():
        page.locator(within).get_by_role(role, name=name).first.press("Enter")


def listed_on_all_pages(page, table="Runs"):
    found = listed(page, table)
    while page.get_by_role("link", name="Older", exact=True).count():
        follow(page, "link", "Older", "[aria-label=Paging]")
        found += listed(page, table)
    return found


def out_of_view(page):
    """Whatever is beyond the screen's edge, or is cut."""
    return page.locator("main :is(td, td *, button, h1, dd, .said)").evaluate_all(
        """all => all.filter(each => each.getBoundingClientRect().right > innerWidth
            || each.clientWidth && each.scrollWidth > each.clientWidth + 1)
          .map(each => each.outerHTML)"""
    )
