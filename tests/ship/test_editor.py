"""The installed command in a real Neovim, set up as the manual says."""

from pathlib import Path

from conftest import block

HERE = Path(__file__).parent


def test_neovim_shows_the_run_and_acts_on_it(installed, shop):
    setup = block("README.md", "lua", "crosstab")
    assert setup == block("docs/guides/editor.md", "lua", "crosstab")
    (shop.parent / "init.lua").write_text(setup)
    installed.run("crosstab why --values -- pytest", shop, status=1)
    line = f"nvim --headless -n -u ../init.lua -S '{HERE}/editor.lua'"
    assert "every step passed" in installed.run(line, shop).stderr


def test_make_fills_the_quickfix_list(installed, shop):
    row = block("docs/reference/outputs.md", "vim", "makeprg")
    (shop.parent / "make.vim").write_text(
        f"{row}\nsilent make\n"
        "call writefile(map(getqflist(), {_, e -> printf('%d %s:%d:%d', "
        "e.valid, bufname(e.bufnr), e.lnum, e.col)}), '../list')\nqall!\n"
    )
    installed.run("nvim --headless -n --clean -S ../make.vim", shop, SHELL="bash")
    places = (shop.parent / "list").read_text().splitlines()
    assert {"1 shop/pricing.py:38:9", "1 tests/test_cart.py:21:1"} <= set(places)
    assert all(place.startswith("1 ") for place in places)
