"""A real JupyterLab of the test's own, with one notebook open in a browser."""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import time

import nbformat


class Notebook:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def run(self, index):
        """Runs a cell, and returns its output once it has ended."""
        self.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
        assert self.page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
        return self.page.locator(".jp-CodeCell").nth(index).locator(".jp-OutputArea")

    def wait(self, condition):
        """`shown` is the match of the last frame that was drawn."""
        self.page.wait_for_function(f"window.shown && ({condition})")


@contextlib.contextmanager
def notebook(browser, folder, cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel),
        folder / "live.ipynb",
    )
    places = {
        f"JUPYTER{name}_DIR": str(folder / name)
        for name in ("_CONFIG", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES")
    }
    token = secrets.token_hex()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        f"--IdentityProvider.token={token}",
    ]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", "--expose-app-in-browser", *options, *offline]
    with subprocess.Popen(command, cwd=folder, env=os.environ | places, stderr=subprocess.DEVNULL) as server:
        try:
            while not (
                found := [path for path in folder.glob("_RUNTIME/jpserver-*.json") if path.stat().st_size]
            ):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.1)
            page = browser.new_page(viewport={"width": 1200, "height": 1100})
            page.set_default_timeout(120_000)
            page.add_init_script(
                "addEventListener('swarmai-frame', (event) => (window.shown = event.detail))"
            )
            page.goto(f"{json.loads(found[0].read_text())['url']}doc/tree/live.ipynb?token={token}")
            page.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
            )
            yield Notebook(page, folder)
        finally:
            server.terminate()
