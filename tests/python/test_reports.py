"""Reports and tables, as their readers get them."""

import polars as pl
import pytest

GAME = '[Round "{}"]\n[Result "*"]\n\n1. e4 *\n\n'


def test_every_csv_has_the_rows_of_its_parquet_in_their_order(halfmove, tmp_path):
    games = tmp_path / "games.pgn"
    games.write_text(GAME.format(1) * 5000 + GAME.format("2.1") + GAME.format("?"))
    positions = tmp_path / "positions.csv"
    positions.write_text("id,fen,note\n" + "7,8/8/8/8/8/8/k7/6KR w,1\n" * 150 + "last,8/8/8/8/8/8/k7/6KQ w,2.5\n")
    halfmove("games", games, "--out", tmp_path / "games")
    halfmove("probe", positions, "--limit", "50,KQvK=none", "--out", tmp_path / "probe")
    halfmove("survey", "KBNvK", "KRvKP", "--limit", "1-60,none", "--needs", "--delayed", "--out", tmp_path / "survey")

    tables = {}
    for file in tmp_path.glob("*/*.csv"):
        typed = pl.read_parquet(file.with_suffix(".parquet"))
        assert pl.read_csv(file, schema=typed.schema).equals(typed), file
        tables[f"{file.parent.name}/{file.stem}"] = typed
    assert len(tables) == 20
    assert tables["games/games"]["round"].to_list() == ["1"] * 5000 + ["2.1", "?"]
    for name in ("outcomes", "clock", "squares"):
        table = tables[f"survey/{name}"]
        assert table["limit"][0] == "1"
        assert table["limit_moves"].max() == 60


@pytest.mark.parametrize("command", ["survey KRvKP KBNvK --limit 20,50", "games notebooks/famous.pgn"])
def test_a_report_has_contents_copies_a_fen_and_fits_a_phone(root, halfmove, page, tmp_path, command):
    halfmove(*[root / word if word.endswith(".pgn") else word for word in command.split()], "--out", tmp_path)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((tmp_path / "report.html").as_uri())
    assert str(root) not in page.content() and "win-thrown" not in page.content()

    for links in ("nav a", "td a"):
        link = page.locator(links).last
        assert page.locator(link.get_attribute("href")).inner_text().startswith(link.inner_text())
    page.get_by_role("button", name="Copy FEN").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == page.locator("code").first.inner_text()

    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    heights = page.eval_on_selector_all(
        ".narrow text",
        "texts => texts.filter(text => text.textContent.trim()).map(text => text.getBoundingClientRect())",
    )
    assert len(heights) > 50 and min(max(box["height"], box["width"]) for box in heights) >= 11
