"""A real JupyterLab or Notebook 7 on loopback, for the browser tests, the widgets' benchmark and the screenshots."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PATIENCE = 120  # seconds, for a loaded machine
LONG = {"timeout": PATIENCE * 1000}
_KERNEL = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"


class Lab:
    def __init__(self, folder, address, token, program):
        self.folder, self._address, self._token, self._numbers = folder, address, token, count(1)
        self._is_lab = program == "jupyterlab"

    @contextmanager
    def notebook(self, browser, *cells, width=1300, height=1000, scale=1):
        """A new notebook with these cells, or a copy of this file, already run, in a folder and window of its own."""
        name = f"study{next(self._numbers)}"
        (self.folder / name).mkdir()
        text = cells[0].read_text() if isinstance(cells[0], Path) else json.dumps(_notebook(cells))
        (self.folder / name / "pilot.ipynb").write_text(text)
        page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=scale)
        page.set_default_timeout(PATIENCE * 1000)
        notebook = Notebook(page, self.folder / name)
        try:
            place = f"lab/workspaces/{name}/tree" if self._is_lab else "notebooks"
            page.goto(f"{self._address}/{place}/{name}/pilot.ipynb?token={self._token}")
            notebook.wait_until_idle()
            if self._is_lab:
                notebook.command("application:toggle-left-area")
            notebook.run_all()
            yield notebook
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        finally:
            page.close()


class Notebook:
    def __init__(self, page, folder):
        self.page, self.folder, self.script_errors = page, folder, []
        page.on("pageerror", lambda error: "blob:" in (error.stack or "") and self.script_errors.append(error.stack))

    def widget(self, number=0):
        return self.page.locator(".jp-Notebook .cui-widget").nth(number)

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def wait_until_idle(self):
        kernel = _KERNEL.replace(".", "?.")
        self.page.wait_for_function(f"window.{kernel}?.status === 'idle' && {_KERNEL}.connectionStatus === 'connected'")

    def run_all(self):
        self.command("notebook:run-all-cells")
        errors = self.page.evaluate(
            "jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])"
            ".filter(output => output.output_type === 'error').map(output => output.traceback.join('\\n'))"
        )
        assert not errors, errors[0]

    def add(self, source):
        """Run a new last cell, and return its widget."""
        self.page.evaluate(
            """source => {
                const { content, model } = jupyterapp.shell.currentWidget;
                model.sharedModel.addCell({ cell_type: "code", source, metadata: { trusted: true } });
                content.activeCellIndex = model.cells.length - 1;
            }""",
            source,
        )
        self.command("notebook:run-cell")
        cell = self.page.locator(".jp-Notebook .jp-Cell", has_text=source.splitlines()[0])
        return cell.locator(".cui-widget").first

    def restart(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_until_idle()

    def value(self, expression):
        """What the next cell would see, through JSON."""
        code = f"print(__import__('json').dumps({expression}))"
        script = f"""async (code) => {{
            let text = "";
            const run = {_KERNEL}.requestExecute({{ code }});
            run.onIOPub = ({{ content }}) => {{ text += content.text ?? content.evalue ?? "" }};
            await run.done;
            return text;
        }}"""
        return json.loads(self.page.evaluate(script, code))

    def cells(self):
        """Each cell's type and source, which Jupyter's own shortcuts would change."""
        return self.page.evaluate(
            "jupyterapp.shell.currentWidget.model.toJSON().cells.map(c => [c.cell_type, c.source])"
        )


def says(locator, text):
    expect(locator).to_contain_text(text, use_inner_text=True, ignore_case=True, **LONG)


def check_page(notebook):
    found = Axe().run(notebook.page, context=".cui-widget", options={"iframes": False}).response["violations"]
    assert [(one["id"], one["nodes"][0]["html"]) for one in found if "best-practice" not in one["tags"]] == []
    assert notebook.script_errors == []
    assert not (faint := _faint_text(notebook.page)), faint


def _faint_text(page):
    """In both themes. Axe measures no contrast inside Jupyter's panels, so it gets a copy of the widgets."""
    copy, found = page.context.browser.new_page(), []
    styles, widgets = page.evaluate("""() => [
        [...document.querySelectorAll("style")].map((one) => one.outerHTML).filter((css) => css.includes(".cui")),
        [...document.querySelectorAll(".cui-widget")].map((one) => one.outerHTML),
    ]""")
    for light in ("true", "false"):
        copy.set_content(f'<!doctype html>{"".join(styles)}<body data-jp-theme-light="{light}">{"".join(widgets)}')
        copy.evaluate("document.querySelectorAll('[aria-busy]').forEach((one) => one.removeAttribute('aria-busy'))")
        report = Axe().run(copy, options={"runOnly": ["color-contrast"], "iframes": False}).response
        assert styles and report["passes"]
        found += [node["html"] + node["failureSummary"] for one in report["violations"] for node in one["nodes"]]
    copy.close()
    return found


@contextmanager
def jupyter_lab(folder, program="jupyterlab"):
    """Start a server that keeps everything under `folder`, and never goes online. `program` may be "notebook"."""
    work, token = folder / "work", secrets.token_hex()
    work.mkdir()
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    _set(folder, "apputils-extension/notification", {"fetchNews": "false"})
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"),
        *("--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--JupyterNotebookApp.expose_app_in_browser=True",
    ]
    with (folder / "lab.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", program, *options],
            cwd=work,
            env=os.environ | {name: str(folder / name) for name in places},
            stdout=log,
            stderr=log,
        )
    try:
        yield Lab(work, f"http://127.0.0.1:{_port(server, folder)}", token, program)
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def _set(folder, plugin, settings):
    path = folder / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


def _port(server, folder):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for path in (folder / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json"):
            if (text := path.read_text()).endswith("}"):
                return json.loads(text)["port"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(folder / 'lab.log').read_text()}")


def _notebook(sources):
    """Plain JSON, since importing nbformat beside JupyterLab takes seconds."""
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return {
        "cells": [{**blank, "id": f"cell-{at}", "source": source} for at, source in enumerate(sources)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
