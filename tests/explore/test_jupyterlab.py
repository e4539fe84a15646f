"""A stored figure in a real JupyterLab: live if the notebook is trusted, and a still if not."""

import subprocess
import sys

import nbformat
import pytest
from figure_kit import Reader, figure
from lab_kit import environment_in, jupyterlab

from olslib.explore.page import HOW_TO_GO_LIVE


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    for name, shows in [("trusted", "drag_line"), ("untrusted", "bowl")]:
        output = nbformat.v4.new_output("display_data", {"text/html": figure(shows).html})
        cell = nbformat.v4.new_code_cell("figure", outputs=[output])
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), home / f"{name}.ipynb")
    trust = "from nbformat.sign import TrustNotebookApp; TrustNotebookApp.launch_instance()"
    subprocess.run(
        [sys.executable, "-c", trust, home / "trusted.ipynb"], env=environment_in(home), check=True
    )
    with jupyterlab(home) as server:
        yield server


@pytest.fixture
def open_notebook(browser, lab):
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:

        def open_page(name):
            page = context.new_page()
            page.set_default_timeout(90_000)
            page.goto(f"{lab['url']}doc/workspaces/{name}/tree/{name}.ipynb?token={lab['token']}")
            page.get_by_role("button", name="No Kernel").last.wait_for()
            (dismiss := page.locator(".jp-Dialog .jp-mod-reject")).click()
            page.add_locator_handler(dismiss, lambda button: button.click())  # Lab may ask twice.
            return page

        yield open_page


def test_trusted(open_notebook):
    reader = Reader(open_notebook("trusted"))
    reader.handle("Right end of the line").hover()
    reader.drag("Right end of the line", 0, -80)
    assert reader["Slope b₁"] > 0
    assert reader.misfit() <= 1
    assert not reader.page.locator(".olslib-stand-in").is_visible()
    reader.expect_theme("light")
    reader.page.evaluate(
        "jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
    )
    reader.expect_theme("dark")


def test_untrusted(open_notebook):
    output = open_notebook("untrusted").locator(".jp-OutputArea-output")
    assert output.locator("img").evaluate("still => still.naturalWidth") > 0
    assert output.locator("img").is_visible()
    assert output.inner_text().strip() == f"This is a still picture. {HOW_TO_GO_LIVE}"
