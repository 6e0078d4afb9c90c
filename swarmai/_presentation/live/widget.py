"""The widget. The browser asks for each frame, so nothing runs unless a view of it is open and playing."""

import json
import threading
import traceback
import uuid
from typing import Any

import anywidget
import numpy as np
from IPython.display import HTML, display

from swarmai._base.files import DATA
from swarmai._simulation.replay import Replay
from swarmai._simulation.replay.display import viewer, viewer_data

from .match import MatchStage
from .stage import Stage

_MAX_TICKS = 4  # in answer to one request, so that a slow match slows down and does not pile up


class Live(anywidget.AnyWidget):
    """What `live` returns."""

    _esm = f"const DATA = {json.dumps(viewer.constants())};\n{viewer.script('live', 'widget')}"
    _css = (DATA / "pages" / "viewer_widget.css").read_text(encoding="utf-8")

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        # Jupyter may deliver messages in one thread while another runs a cell.
        self._stage, self._lock = stage, threading.RLock()
        self._still, self._handles = f"swarmai-still-{uuid.uuid4().hex}", list[Any]()
        self.on_msg(self._receive)

    @property
    def replay(self) -> Replay:
        """The match since it last began."""
        if not isinstance(self._stage, MatchStage):
            raise TypeError("only a match has a replay; a flock or a field is changed in place")
        with self._lock:
            return self._stage.replay

    def _ipython_display_(self) -> None:
        """A saved notebook has no widget, so a picture goes with it, which a running view hides."""
        data, metadata = self._repr_mimebundle_() or ({}, {})
        display(data, metadata=metadata, raw=True)
        self._handles.append(display(self._picture(), display_id=True))

    def _picture(self) -> HTML:
        with self._lock:
            return HTML(f'<div class="{self._still}">{self._stage.picture()}</div>')

    def close(self) -> None:
        """Stops it, and leaves its picture."""
        if self.comm is not None:
            self._pause({})
        super().close()

    def __repr__(self) -> str:
        return "<Live view: run the cell to play>"

    def _receive(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        actions = {
            "open": self._open,
            "step": self._step,
            "restart": self._restart,
            "slide": self._slide,
            "use": self._use,
            "pause": self._pause,
        }
        with self._lock:
            try:
                actions[message["type"]](message)
            except Exception as error:
                self.send({"type": "error", "text": "".join(traceback.format_exception(error, limit=-1))})

    def _open(self, message: dict[str, Any], note: str = "") -> None:
        stage = self._stage
        about = {"sliders": stage.sliders, "tools": stage.tools, "team": stage.team, "still": self._still}
        self.send({"type": "scene", "match": viewer_data.pack(stage.opening, ""), **about})
        self._show(whole=True, note=note)

    def _show(self, *, whole: bool = False, **facts: Any) -> None:
        stage = self._stage
        arrays = [
            (table, name, values)
            for table, columns in stage.frame(whole=whole).items()
            for name, values in columns.items()
        ]
        facts |= {"type": "frame", "tick": stage.tick, "status": stage.status(), "ending": stage.ending}
        facts["columns"] = [(table, name, values.dtype.name) for table, name, values in arrays]
        self.send(facts, [values.tobytes() for _, _, values in arrays])

    def _step(self, message: dict[str, Any]) -> None:
        if isinstance(stage := self._stage, MatchStage):
            player, given = stage.player, message["input"]
            player.direction, player.pointer = (
                np.array(given["direction"], float),
                np.array(given["pointer"] or [np.nan] * 2, float),
            )
            player.follows, player.fires = given["follows"], given["fires"]
        for _ in range(0 if stage.ending else min(message["ticks"], _MAX_TICKS)):
            stage.step()
        self._show(answers=True)

    def _restart(self, message: dict[str, Any]) -> None:
        self._stage.restart()
        self._open(message)

    def _slide(self, message: dict[str, Any]) -> None:
        slider = self._stage.sliders[message["key"]]
        restarted = self._stage.slide(message["key"], value := type(slider["value"])(message["value"]))
        slider["value"] = value
        if restarted:
            self._open(
                message,
                f"{message['key']} cannot change during a match, so it has restarted, without your walls.",
            )

    def _use(self, message: dict[str, Any]) -> None:
        self._stage.use(message["tool"], np.array(message["cells"], np.intp).reshape(-1, 2))
        self._show()

    def _pause(self, message: dict[str, Any]) -> None:
        for handle in self._handles:
            handle.update(self._picture())
