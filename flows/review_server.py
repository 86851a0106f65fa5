"""`gentaxo review`: the report on loopback, with verdicts."""

from __future__ import annotations

import getpass
import json
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from pydantic import ValidationError

from flows.curation import open_review
from flows.job import Job
from gentaxo_core.curation.sheets import is_open
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.publishing.report import render_report
from gentaxo_core.publishing.review import Choice

LONGEST_REQUEST = 2**20


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, job: Job, run: str | None = None, port: int = 0, who: str | None = None) -> None:
        self.run, self.review = open_review(job, run)
        self._log, self._who, self._turn = job.verdicts(self.run.project), who or getpass.getuser(), threading.Lock()
        self.page = render_report(self.review, reviewing=True).encode()
        self._entries = {(self.review.concepts[e.node].name, e.sense): e for e in self.review.entries}
        self.standing()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise GenTaxoError(f"port {port} can't be used ({error.strerror}); choose another with --port") from error
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def standing(self) -> dict[str, Any]:
        """The verdict on each of this run's proposals that has one, whoever gave it."""
        with self._turn:
            standing = self._log.standing()
        found = ((entry, standing.on(*subject)) for subject, entry in self._entries.items())
        return {entry.key: v.model_dump(mode="json") for entry, v in found if v and not is_open(v, entry)}

    def decide(self, key: str, choice: Choice) -> dict[str, Any] | None:
        """Store a verdict, and give the one that now holds."""
        if (entry := self.review.by_key.get(key)) is None:
            raise GenTaxoError("this run has no such proposal; reload the page")
        subject = self.review.concepts[entry.node].name, entry.sense
        with self._turn:
            if choice.decision != "undo":
                self._log.append([verdict := self.review.verdict(entry, choice, self._who, self.run.id)])
                return verdict.model_dump(mode="json")
            if last := self._log.standing().on(*subject):
                self._log.append([last.undone(self._who)])
            earlier = self._log.standing().on(*subject)
        return earlier.model_dump(mode="json") if earlier and not is_open(earlier, entry) else None


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        if self._is_refused():
            return
        if self.path.partition("?")[0] == "/":
            self._send(HTTPStatus.OK, self.server.page, "text/html")
        elif self.path == "/verdicts":
            self._answer(self.server.standing)
        else:
            self._fail(HTTPStatus.NOT_FOUND, "there is no such page")

    def do_POST(self) -> None:
        if self._is_refused():
            return
        length, (_, found, key) = self.headers.get("Content-Length", ""), self.path.partition("/verdicts/")
        if self.headers.get_content_type() != "application/json" or not found:
            self._fail(HTTPStatus.BAD_REQUEST, "send a verdict as JSON to /verdicts/KEY")
        elif not length.isdecimal() or int(length) > LONGEST_REQUEST:
            self._fail(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a verdict may have {LONGEST_REQUEST:,} bytes")
        else:
            self._answer(lambda: self.server.decide(key, Choice.model_validate_json(self.rfile.read(int(length)))))

    def _is_refused(self) -> bool:
        """Another site's page may not read or write here, nor may a name that was pointed at this machine."""
        host = self.headers.get("Host", "")
        ours = host in (f"{name}:{self.server.server_port}" for name in ("127.0.0.1", "localhost"))
        opened = self.command == "GET" and self.headers.get("Sec-Fetch-Dest") == "document"
        same_site = opened or self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        if ours and same_site and self.headers.get("Origin", f"http://{host}") == f"http://{host}":
            return False
        self._fail(HTTPStatus.FORBIDDEN, "only this server's own page may use it")
        return True

    def _answer(self, work: Any) -> None:
        try:
            self._send(HTTPStatus.OK, json.dumps(work()).encode(), "application/json")
        except ValidationError as error:
            self._fail(HTTPStatus.BAD_REQUEST, error.errors()[0]["msg"])
        except GenTaxoError as error:
            self._fail(HTTPStatus.BAD_REQUEST, str(error))

    def _fail(self, status: HTTPStatus, problem: str) -> None:
        self._send(status, json.dumps({"error": problem}).encode(), "application/json")

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        headers = {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Cache-Control": "no-store",
        }
        for name, value in (headers | {"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass
